"""Writes a private file so that nobody ever reads half of it."""

import filecmp
import os
from collections.abc import Iterator
from contextlib import contextmanager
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
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
