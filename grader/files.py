"""Writes a file so that nobody ever reads half of it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO


@contextmanager
def replacing(path: Path, *, durable: bool = False) -> Iterator[TextIO]:
    """Write beside `path`, then take its place. Callers hold a lock: the draft has one name."""
    draft = path.with_name(".draft")
    try:
        with draft.open("w", encoding="utf-8", errors="replace", newline="") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
