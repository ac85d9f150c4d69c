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
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from msgspec import Struct

from grader.intake import limits
from grader.intake.notebook import Unreadable
from grader.text import printable

# Hidden files too: .ipynb_checkpoints, .venv, .DS_Store and macOS's "._" twins.
CLUTTER = re.compile(
    r"\..*|__MACOSX|__pycache__|course_utils|site-packages|Thumbs\.db|desktop\.ini"
)
NOTEBOOK = re.compile(r"(-checkpoint)?\.ipynb( ?\(\d+\))?(\.json|\.txt|\.ipynb)?$", re.IGNORECASE)
# Lying loose in a folder, these are taken for someone's work; a roster or a README is not.
MISTAKEN_WORK = (".zip", ".pdf", ".html", ".py", ".docx", ".r", ".rmd", ".rar", ".7z")
LONGEST_PATH = 2_000  # a longer one is no real file's, and patterns would be slow on it
# zipfile lets all of these through from a damaged archive.
DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, ValueError, OverflowError, RuntimeError)
ENCRYPTED, UTF8_NAME = 0x1, 0x800


class File(Struct, frozen=True):
    """A file in a download, not yet read.

    parts: its path within the download. A zip that holds it counts as a folder.
    source: its path on disk, or the open zip and its entry there.
    """

    parts: tuple[str, ...]
    size: int
    source: str | tuple[ZipFile, ZipInfo]

    @property
    def path(self) -> str:
        """The parts, joined by slashes."""
        return "/".join(self.parts)

    def has_suffix(self, *suffixes: str) -> bool:
        """Whether the name ends in one of these lower-case suffixes, in any case."""
        return self.parts[-1].lower().endswith(suffixes)

    def read(self) -> bytes:
        """The content. It stops at `size` bytes, so a caller can refuse by size beforehand."""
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
        """List the files in this zip."""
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


def is_notebook(file: File) -> bool:
    """Whether a file is named like a notebook, even as a browser renames one."""
    return bool(NOTEBOOK.search(file.parts[-1]))


def stem(name: str) -> str:
    """A file's name without its suffix, which may be as long as `.ipynb (1).json`."""
    return (NOTEBOOK.sub("", name) if NOTEBOOK.search(name) else name.rsplit(".", 1)[0]) or name


def on_disk(path: Path, parts: tuple[str, ...]) -> File:
    """The file at `path`, to be known by `parts`."""
    return File(tuple(map(tidy, parts)), path.lstat().st_size, str(path))


def in_folder(root: Path) -> Iterator[File]:
    """List the files under a folder, without clutter and without following links."""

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
    """Open a zip, or raise Unreadable."""
    try:
        return ZipFile(source)
    except DAMAGE:
        raise Unreadable("The zip is damaged or cut short.") from None


def in_zip(archive: ZipFile, under: tuple[str, ...] = ()) -> Iterator[File]:
    """List the files in a zip, without clutter. `under` is the zip's own path."""
    for entry in archive.infolist():
        name = _name_of(entry)
        parts = [tidy(part) for part in re.split(r"[/\\]", name) if part not in (".", "..")]
        if (
            parts
            and parts[-1]
            and len(name) <= LONGEST_PATH
            and not any(map(CLUTTER.fullmatch, parts))
        ):
            yield File((*under, *filter(None, parts)), entry.file_size, (archive, entry))


def _name_of(entry: ZipInfo) -> str:
    if entry.filename.isascii() or entry.flag_bits & UTF8_NAME:
        return entry.filename
    from bs4 import UnicodeDammit  # slow to import, and few zips need it

    # Neither macOS, which writes UTF-8, nor Windows says how it has encoded a name.
    return UnicodeDammit(entry.filename.encode("cp437"), ["utf-8", "cp437"]).unicode_markup or ""


def tidy(name: str) -> str:
    """Make a name one printable line, with one spelling (NFC) of each accent."""
    return printable(unicodedata.normalize("NFC", re.sub(r"[\t\n]", " ", name)))
