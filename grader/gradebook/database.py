"""The SQLite file: durable commits, readers that never wait, and a versioned schema."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from grader.errors import Refusal

SCHEMA_VERSION = 1
PAGE_BYTES = 16_384  # notebooks are large: this takes a quarter of the default's writes
PATIENCE = 60  # seconds to wait for another writer


class Database:
    """One connection, for one thread at a time."""

    def __init__(self, path: Path) -> None:
        self._connect(path)
        try:
            version = self._version(path)
            if version > SCHEMA_VERSION:
                raise Refusal(
                    f"{path} was written by a newer grader (format {version}; this one reads "
                    f"{SCHEMA_VERSION}). Upgrade classification-course."
                )
            self.sql.executescript("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON")
            if version == 0:
                schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
                self.sql.executescript(
                    f"PRAGMA page_size = {PAGE_BYTES}; PRAGMA journal_mode = WAL; BEGIN; {schema}; "
                    f"PRAGMA user_version = {SCHEMA_VERSION}; COMMIT"
                )
        except BaseException as error:
            self.close()
            if type(error) is sqlite3.DatabaseError:
                raise Refusal(f"{path} is damaged ({error}). Restore it from a copy.") from error
            raise

    def _connect(self, path: Path) -> None:
        self.sql = sqlite3.connect(path, timeout=PATIENCE, isolation_level=None)
        self.sql.row_factory = sqlite3.Row

    def _version(self, path: Path) -> int:
        try:
            return self.value("PRAGMA user_version")
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_IOERR_SHM"):
                raise
        # A full disk has no room for the index that connections share. One alone needs none.
        self.close()
        self._connect(path)
        self.sql.execute("PRAGMA locking_mode = EXCLUSIVE")
        return self.value("PRAGMA user_version")

    def value(self, query: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        row = self.sql.execute(query, parameters).fetchone()
        return row and row[0]

    def rows(self, query: str, *parameters: object) -> list[sqlite3.Row]:
        return self.sql.execute(query, parameters).fetchall()

    def put(self, table: str, **row: object) -> None:
        """Insert a row, in place of any with the same key."""
        columns, holes = ", ".join(row), ", ".join("?" * len(row))
        self.sql.execute(f"REPLACE INTO {table} ({columns}) VALUES ({holes})", tuple(row.values()))

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """All or nothing, and on disk at the end. With write=False, one unchanging view."""
        if self.sql.in_transaction:
            yield
            return
        self.sql.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        with self.sql:
            yield

    def close(self) -> None:
        self.sql.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
