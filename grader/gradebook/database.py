"""The SQLite file: durable commits, readers that never wait, and what to say if it is damaged."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

import msgspec

from grader.errors import Refusal

FORMAT = 2
PAGE_BYTES = 16_384  # notebooks are large: this takes a quarter of the default's writes
PATIENCE = 60  # seconds to wait for another writer

T = TypeVar("T")


class Damaged(Refusal):
    """A file of the grading folder is not as the grader left it."""

    def __init__(self, path: Path | str, symptom: object) -> None:
        super().__init__(
            f"{path} is damaged ({symptom}). Nothing was changed. Restore it from a copy."
        )


def schema_statements() -> list[str]:
    """The statements that make an empty gradebook of the present format."""
    return Path(__file__).with_name("schema.sql").read_text(encoding="utf-8").split(";\n")


def create_database(path: Path) -> None:
    """Make an empty gradebook. It gets its name once whole, so an empty file means damage."""
    draft = path.with_name(f".{path.name}.draft")
    draft.unlink(missing_ok=True)
    draft.touch(mode=0o600)
    with closing(sqlite3.connect(draft)) as connection:
        connection.executescript(
            f"PRAGMA page_size = {PAGE_BYTES}; BEGIN; {';'.join(schema_statements())}"
            f"PRAGMA user_version = {FORMAT}; COMMIT; PRAGMA journal_mode = WAL"
        )
    draft.replace(path)


class Database:
    """One connection to a gradebook's file, for one thread at a time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if path.stat().st_size == 0:  # SQLite would take it for new, and discard its journal
            raise Damaged(path, "it is empty")
        self._connect()
        try:
            self.format = self._read_format()
            if self.format == 0:
                raise Damaged(path, "it holds no gradebook")
            if self.format > FORMAT:
                raise Refusal(
                    f"{path} was written by a newer grader (format {self.format}; this one reads "
                    f"{FORMAT}). Upgrade classification-course."
                )
            self.sql.executescript("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON")
        except BaseException as error:
            self.close()
            if type(error) is sqlite3.DatabaseError:
                raise Damaged(path, error) from error
            raise

    def _connect(self) -> None:
        self.sql = sqlite3.connect(self.path, timeout=PATIENCE, isolation_level=None)
        self.sql.row_factory = sqlite3.Row

    def _read_format(self) -> int:
        try:
            return self.value("PRAGMA user_version")
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_IOERR_SHM"):
                raise
        # A full disk has no room for the index that connections share. One alone needs none.
        self.close()
        self._connect()
        self.execute("PRAGMA locking_mode = EXCLUSIVE")
        return self.value("PRAGMA user_version")

    def verify(self) -> None:
        """Read every page, and raise Damaged rather than build on a broken file."""
        try:
            verdict = self.value("PRAGMA quick_check(1)")
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError as error:
            raise Damaged(self.path, error) from error
        if verdict != "ok":
            raise Damaged(self.path, " ".join(verdict.split()))

    def execute(self, statement: str, *parameters: object) -> sqlite3.Cursor:
        """Run one statement."""
        return self.sql.execute(statement, parameters)

    def value(self, query: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        row = self.execute(query, *parameters).fetchone()
        return row and row[0]

    def column(self, query: str, *parameters: object) -> list[Any]:
        """The first column of every row."""
        return [row[0] for row in self.execute(query, *parameters)]

    def rows(self, query: str, *parameters: object) -> list[sqlite3.Row]:
        """Every row, with its columns by name."""
        return self.execute(query, *parameters).fetchall()

    def insert(self, table: str, /, **row: object) -> int:
        """Add a row, and return its rowid."""
        return self._write("INSERT", table, row)

    def insert_if_new(self, table: str, /, **row: object) -> None:
        """Add a row, unless one has the same key."""
        self._write("INSERT OR IGNORE", table, row)

    def replace(self, table: str, /, **row: object) -> None:
        """Add a row, in place of any with the same key."""
        self._write("REPLACE", table, row)

    def _write(self, verb: str, table: str, row: dict[str, object]) -> int:
        columns, holes = ", ".join(row), ", ".join("?" * len(row))
        cursor = self.execute(f"{verb} INTO {table} ({columns}) VALUES ({holes})", *row.values())
        return cursor.lastrowid or 0

    def setting(self, key: str, kind: type[T]) -> T | None:
        """A stored setting, or None if there is none."""
        stored = self.value("SELECT value FROM settings WHERE key = ?", key)
        return stored and msgspec.json.decode(stored, type=kind)

    def store_setting(self, key: str, value: object) -> None:
        """Store anything that can be written as JSON."""
        self.replace("settings", key=key, value=msgspec.json.encode(value).decode())

    def file(self, sha256: str) -> bytes:
        """The content of a stored file."""
        content = self.value("SELECT content FROM files WHERE sha256 = ?", sha256)
        if content is None or hashlib.sha256(content).hexdigest() != sha256:
            raise Damaged(self.path, f"the file {sha256[:12]} is not as it was stored")
        return content

    def store_file(self, content: bytes) -> str:
        """Keep a file, and return its SHA-256."""
        sha256 = hashlib.sha256(content).hexdigest()
        self.insert_if_new("files", sha256=sha256, content=content)
        return sha256

    def change_counter(self) -> int:
        """A number that changes whenever another connection commits."""
        return self.value("PRAGMA data_version")

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """All or nothing, and on disk at the end. With write=False, one unchanging view."""
        if self.sql.in_transaction:
            yield
            return
        self.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        with self.sql:
            yield

    def close(self) -> None:
        """Close the connection."""
        self.sql.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
