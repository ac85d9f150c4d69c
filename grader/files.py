"""Writes a private file so that nobody ever reads half of it."""

import filecmp
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO


@contextmanager
def replacing(path: Path, *, durable: bool = False) -> Iterator[TextIO]:
    """Yield a draft file, which replaces `path` at the end if it differs. One writer at a time."""
    draft = path.with_name(f".{path.name}.draft")  # the next run reuses what a killed one left
    try:
        draft.touch(mode=0o600)
        with draft.open("w", encoding="utf-8", errors="replace", newline="") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        filecmp.clear_cache()  # it trusts sizes and times, which two drafts can share
        if not (path.exists() and filecmp.cmp(draft, path, shallow=False)):
            move_into_place(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def move_into_place(draft: Path, path: Path) -> None:
    """Rename `draft` to `path`. Windows refuses while another program has either one open."""
    if sys.platform != "win32":
        draft.replace(path)
        return
    for _ in range(20):  # a virus scanner or a browser lets go in a moment, but Excel does not
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(0.1)
    raise PermissionError(f"{path} is read-only, or open in a program such as Excel. Close it.")
