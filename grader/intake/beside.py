"""Gather the files that a student handed in with a notebook: modules, data, scans and so on."""

import re
from contextlib import suppress
from pathlib import PurePosixPath

from grader.intake import limits
from grader.intake.files import File, is_notebook
from grader.intake.notebook import Unreadable
from grader.lms import LMS

# Read by code. Any other kind of file could hold an answer, so it is kept for a marker.
DATA = (
    *(".csv", ".tsv", ".json", ".dat", ".data", ".xls", ".xlsx", ".parquet", ".feather", ".gz"),
    *(".npy", ".npz", ".pkl", ".pickle", ".joblib", ".db", ".sqlite", ".yml", ".yaml", ".toml"),
)
LITTER = re.compile(r"~\$.*|.*(~|\.pyc|\.log|\.lock|\.tmp|\.swp|\.lnk)|requirements\.txt", re.I)
NOTE = "files that were not kept.txt"


class FilesBeside:
    """The other files of one attempt. Each is read once, however many notebooks came with it.

        FilesBeside(files, lms).beside(notebook, content)   # {"helpers.py": b"...", ...}

    Files past the limits are named in a note that takes their place, so that a marker knows to
    look for them in the LMS.
    """

    def __init__(self, files: list[File], lms: LMS) -> None:
        self.lms = lms
        self.contents: dict[File, bytes] = {}
        not_kept, room = [], limits.BESIDE_BYTES
        for file in sorted(_students_own(files, lms), key=_priority):
            most = limits.BESIDE_DATA_BYTES if file.has_suffix(*DATA) else limits.BESIDE_FILE_BYTES
            if file.size <= min(most, room) and len(self.contents) < limits.BESIDE_FILES:
                with suppress(Unreadable):
                    self.contents[file] = file.read()
                    room -= file.size
            if file not in self.contents:
                not_kept.append(file)
        self.note = _note(not_kept)

    def beside(self, notebook: File, content: bytes) -> dict[str, bytes]:
        """The files by their paths from the notebook's folder. Those outside it go by name."""
        folder = self.lms.own_path(notebook).parent
        paths = {file: self.lms.own_path(file) for file in self.contents}
        found: dict[str, bytes] = {}
        # Where two claim a path, the one that really is in the notebook's folder has it.
        for file in sorted(paths, key=lambda file: not paths[file].is_relative_to(folder)):
            path, inside = paths[file], paths[file].is_relative_to(folder)
            name = str(path.relative_to(folder)) if inside else path.name
            original = self.lms.original_name(name) if len(path.parts) == 1 else name
            # "figure-1.png" may be the student's own name for it.
            if name.encode() not in content and PurePosixPath(original) not in paths.values():
                name = original
            while name in found:
                name = f"other/{name}"
            found[name] = self.contents[file]
        return found | ({NOTE: self.note} if self.note else {})


def _students_own(files: list[File], lms: LMS) -> list[File]:
    """Leave out notebooks, the LMS's receipts, the kit's own files and Python environments."""
    paths = {file: lms.own_path(file) for file in files if not lms.is_receipt(file)}
    kits = {path.parent for path in paths.values() if path.name == "environment.yml"}
    environments = {
        path.parent if path.name == "pyvenv.cfg" else path.parent.parent
        for path in paths.values()
        if path.name == "pyvenv.cfg" or path.parent.name == "conda-meta"
    }
    return [
        file
        for file, path in paths.items()
        if not (is_notebook(file) or LITTER.fullmatch(path.name))
        and not (path.parent in kits and path.name in ("README.md", "environment.yml"))
        and not (path.parent.name == "examples" and path.suffix == ".json")
        and environments.isdisjoint(path.parents[:-1])
    ]


def _priority(file: File) -> tuple[bool, bool, int]:
    """Modules, then what a marker may need, then data; and the nearest of each first."""
    return not file.has_suffix(".py"), file.has_suffix(*DATA), len(file.parts)


def _note(files: list[File]) -> bytes:
    if not files:
        return b""
    lines = [f"{file.parts[-1]} ({file.size / limits.MB:.1f} MB)" for file in files[:20]]
    more = [f"and {len(files) - 20:,} more"] if len(files) > 20 else []
    heading = "These were too large, too many or unreadable. Look at them in the LMS:"
    return "\n".join([heading, *lines, *more, ""]).encode()
