"""The folder that a book or a set of decks is written to."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from grader.errors import Refusal

_MARKER = ".made-by-grader"


@contextmanager
def replacing_folder(folder: Path) -> Iterator[Path]:
    """Yield an empty folder, whose contents become those of `folder` if all goes well.

    Nothing of an earlier build stays, so a withdrawn notebook is not published by accident.
    Raises Refusal if `folder` has contents that no earlier build wrote.
    """
    if folder.exists() and any(folder.iterdir()) and not (folder / _MARKER).exists():
        raise Refusal(f"{folder} holds other files. Move it, or choose another folder with --to.")
    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch, "draft")
        draft.mkdir()
        yield draft
        (draft / _MARKER).write_text("Each build replaces everything in this folder.\n")
        if folder.exists():
            shutil.rmtree(folder.resolve())
        shutil.copytree(draft, folder.resolve())
