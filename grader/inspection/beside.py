"""The files that were handed in beside a notebook."""

import posixpath
import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from unicodedata import normalize
from urllib.parse import unquote

from grader.inspection.hand_in import TracedHandIn

PICTURES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".bmp": "image/bmp",
    ".svg": "image/svg+xml",
}
# Any other kind of file could hold an answer, whether or not we have heard of it.
_DATA_AND_SETTINGS = re.compile(
    r"\.(csv|tsv|json|npy|npz|parquet|pkl|pickle|joblib|pyc|ya?ml|toml|ini|cfg|lock|log|db)", re.I
)
_KIT_FILES = re.compile(r"requirements\.txt|licen[cs]e(\.\w+)?", re.I)


def possible_answers(
    hand_in: TracedHandIn, beside: Mapping[str, bytes], *, is_code: bool
) -> list[str]:
    """The paths of the files that could hold an answer: not the kit's, and not data or litter.

    is_code: whether the question asks for code, so that a script could answer it.
    """
    if not beside:
        return []
    course_data = {path.name for path in hand_in.current.assignment.data_files}
    found = []
    for name in sorted(beside):
        path = PurePosixPath(name)
        parts = [part for part in path.parts if part != ".."]
        is_litter = any(part.startswith((".", "__")) or part == "course_utils" for part in parts)
        is_kits = (
            _KIT_FILES.fullmatch(path.name)
            or ("data" in parts and path.name in course_data)
            or (path.name == "README.md" and str(path.with_name("environment.yml")) in beside)
            or (path.suffix == ".ipynb" and b'"released_sha256"' in beside[name])
        )
        is_no_answer = _DATA_AND_SETTINGS.fullmatch(path.suffix) or (
            path.suffix == ".py" and not is_code
        )
        if not (is_litter or is_kits or is_no_answer) and beside[name]:
            found.append(name)
    return found


def linked_file(address: str, beside: Mapping[str, bytes]) -> str | None:
    """The path of the file that a link in the notebook means, if it was handed in.

    The student's computer may ignore case, and an LMS flattens folders, so a file's name alone
    is enough where only one file has it.
    """
    if re.match(r"https?://|data:", address):
        return None
    wanted = posixpath.normpath(_plain(address).removeprefix("attachment:"))
    exact = [name for name in beside if _plain(name) == wanted]
    by_name = [n for n in beside if posixpath.basename(_plain(n)) == posixpath.basename(wanted)]
    found = exact or by_name
    return found[0] if len(found) == 1 else None


def named_files(text: str, beside: Mapping[str, bytes]) -> list[str]:
    """The paths of the files whose names occur in a text."""
    if not beside:
        return []
    text = _plain(text)
    return [name for name in sorted(beside) if posixpath.basename(_plain(name)) in text]


def _plain(path: str) -> str:
    return normalize("NFC", unquote(path)).replace("\\", "/").lower()
