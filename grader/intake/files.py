"""The files in a folder or a zip, listed without being read.

A zip is never unpacked to disk, so no name inside it can reach a file outside it.
"""

import io
import os
import re
import stat
import unicodedata
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from charset_normalizer import from_bytes

from grader.intake import limits
from grader.intake.notebook import Unreadable
from grader.text import printable

# Hidden files too: .ipynb_checkpoints, .venv, .DS_Store and macOS's "._" twins.
CLUTTER = re.compile(
    r"\..*|__MACOSX|__pycache__|course_utils|site-packages|Thumbs\.db|desktop\.ini"
)
LONGEST_PATH = 2_000  # a longer one is no real file's, and patterns would be slow on it
# zipfile lets all of these through from a damaged archive.
DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, ValueError, OverflowError, RuntimeError)
ENCRYPTED, UTF8_NAME = 0x1, 0x800


@dataclass(frozen=True, slots=True)
class File:
    parts: tuple[str, ...]
    size: int
    source: str | tuple[ZipFile, ZipInfo]

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    def has_suffix(self, *suffixes: str) -> bool:
        return self.parts[-1].lower().endswith(suffixes)

    def read(self) -> bytes:
        """No more than `size` bytes, so the caller can refuse by size before reading."""
        if isinstance(self.source, str):
            return self._read_from_disk(Path(self.source))
        archive, entry = self.source
        if entry.flag_bits & ENCRYPTED:
            raise Unreadable("The file is in a zip with a password. Hand it in without one.")
        # zipfile bounds what the other methods expand to only after expanding it.
        if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise Unreadable("The file is zipped by an unusual method. Use a standard zip.")
        try:
            with archive.open(entry) as file:
                return file.read(self.size + 1)
        except DAMAGE:
            raise Unreadable("The zip is damaged where it holds this file.") from None

    def unzipped(self) -> list["File"]:
        data = self.read()
        # Counted first, since zipfile builds an object for each entry before anyone can stop it.
        if data.count(b"PK\x01\x02") > limits.HAND_IN_FILES:
            raise Unreadable(f"The zip holds over {limits.HAND_IN_FILES:,} files.")
        return list(in_zip(open_zip(io.BytesIO(data)), under=self.parts))

    def _read_from_disk(self, path: Path) -> bytes:
        try:
            # A link that came with a student's files could point at another's work.
            if not stat.S_ISREG(path.lstat().st_mode):
                raise Unreadable("This is a link or a device. Put the file itself in its place.")
            with path.open("rb") as file:
                return file.read(self.size)
        except OSError as error:
            raise Unreadable(f"The file cannot be read: {error.strerror}.") from None


def on_disk(path: Path, parts: tuple[str, ...]) -> File:
    return File(tuple(map(tidy, parts)), path.lstat().st_size, str(path))


def in_folder(root: Path) -> Iterator[File]:
    def fail(error: OSError) -> None:
        raise error

    for folder, subfolders, names in os.walk(root, onerror=fail):
        here = Path(folder)
        if "gradebook.sqlite" in names:  # our own output, when it lies among the input
            subfolders.clear()
            continue
        subfolders[:] = sorted(name for name in subfolders if not CLUTTER.fullmatch(name))
        links = [name for name in subfolders if (here / name).is_symlink()]
        for name in sorted(names):
            if not CLUTTER.fullmatch(name):
                yield on_disk(here / name, (*here.relative_to(root).parts, name))
        for name in links:  # never followed, but reported like a linked notebook
            yield on_disk(here / name, (*here.relative_to(root).parts, name, name))


def open_zip(source: Path | IO[bytes]) -> ZipFile:
    try:
        return ZipFile(source)
    except DAMAGE:
        raise Unreadable("The zip is damaged or cut short.") from None


def in_zip(archive: ZipFile, under: tuple[str, ...] = ()) -> Iterator[File]:
    for entry in archive.infolist():
        name = entry.filename
        if not (name.isascii() or entry.flag_bits & UTF8_NAME):  # macOS and Windows both omit it
            raw = name.encode("cp437")
            name = str(from_bytes(raw, cp_isolation=["utf_8", "cp437"], threshold=1).best() or name)
        parts = [tidy(part) for part in re.split(r"[/\\]", name) if part not in (".", "..")]
        if (
            parts
            and parts[-1]
            and len(name) <= LONGEST_PATH
            and not any(map(CLUTTER.fullmatch, parts))
        ):
            yield File((*under, *filter(None, parts)), entry.file_size, (archive, entry))


def tidy(name: str) -> str:
    """One line, with one spelling of each accent, that a terminal and a database can take."""
    return printable(unicodedata.normalize("NFC", re.sub(r"[\t\n]", " ", name)))
