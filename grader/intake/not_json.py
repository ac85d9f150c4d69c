"""Say what a file is, when it was handed in as a notebook and cannot be read as JSON."""

import json
import re

# What students hand in by mistake, by how the file begins.
_OTHER_KINDS = {
    rb"%PDF": "a PDF",
    rb"\{\\rtf": "a rich-text document",
    rb"PK\x03\x04": "a zip or an Office document",
    rb"Rar!|7z\W|\x1f\x8b": "an archive other than a zip",
    rb"\x89PNG|\xff\xd8\xff": "a picture",
    rb"<": "a web page (an HTML export, or a saved browser tab)",
    rb"version https://git-lfs": "a Git LFS pointer",
    rb"(?!\{)(?m:.*^(def \w+\(|import \w|from [\w.]+ import |# In\[|# %%|#!.{0,40}python))": (
        "a Python script"
    ),
}
# What a cut leaves at the end: a string that is still open, or a part of a word such as -Infinity.
_UNFINISHED = re.compile(r'"(?:[^"\\]++|\\.)*+\\?|[\w.+\\-]{1,11}', re.S)


def why_not_json(data: bytes, error: json.JSONDecodeError) -> str:
    """One sentence for the student, such as "The file is a PDF, not a notebook"."""
    start = data.lstrip(b"\xef\xbb\xbf\0 \t\r\n")[:4000]
    if not start:
        return "The file is empty."
    for signature, kind in _OTHER_KINDS.items():
        if re.match(signature, start, re.S):
            return f"The file is {kind}, not a notebook."
    if not start.startswith(b"{"):
        return "The file is something else, not a notebook."
    if b"\n<<<<<<< " in data:
        return "The file holds an unresolved Git merge conflict."
    read, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if not rest or (_UNFINISHED.fullmatch(rest) and not read.endswith("}")):
        return "The file is cut short, as by an interrupted save or upload."
    return f"The file is damaged at line {error.lineno}."
