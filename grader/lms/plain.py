"""No LMS: a folder or a zip that a teacher arranged, and a CSV file with a heading or two."""

import re

from grader.intake import limits
from grader.intake.files import MISTAKEN_WORK, File, is_notebook, stem
from grader.intake.notebook import Unreadable, check_size
from grader.lms.base import LMS, Fields
from grader.lms.names import EMAILS, IDENTIFYING, IDS
from grader.lms.records import Envelope, Sender


class Plain(LMS):
    """A student's work is `wtan/work.ipynb`, `wtan.ipynb` or `wtan.zip`."""

    takes_new_columns = True

    def recognises(self, rows: list[list[str]]) -> bool:
        """Whether any heading is one that identifies students."""
        return bool(IDENTIFYING.intersection(self.keys(rows)))

    def student_id(self, fields: Fields) -> str:
        """The row's id or email address, or its name if the file has no such column."""
        has_ids = fields.keys() & {*IDS, *EMAILS, "student"}
        return super().student_id(fields) if has_ids else self.student_name(fields)


def by_own_names(files: list[File], depth: int) -> dict[Envelope, list[File]]:
    """Group files by the folder or the file name that stands `depth` folders down."""

    def owner(file: File) -> str:
        return file.parts[depth] if len(file.parts) > depth + 1 else stem(file.parts[depth])

    owned: dict[str, list[File]] = {owner(file): [] for file in files if is_work(file, depth)}
    for file in files:
        if owner(file) in owned:  # so `ada.png` is ada's, though alone it would be nobody's work
            owned[owner(file)].append(file)
    _gather_around_lone_notebook(owned, files, depth)
    envelopes = {}
    for name, own in owned.items():
        has_folder = any(len(file.parts) > depth + 1 for file in own)
        envelopes[Envelope(Sender(name, name), named_by_file=not has_folder)] = own
    return envelopes


def _gather_around_lone_notebook(
    owned: dict[str, list[File]], files: list[File], depth: int
) -> None:
    """In one student's own folder or zip, give the notebook the files that it names."""
    notebooks = [file for file in files if is_notebook(file) or file.has_suffix(".zip")]
    if len(notebooks) != 1 or len(files) == 1:
        return
    [notebook] = notebooks
    if len(notebook.parts) > depth + 1 or not is_notebook(notebook):
        return
    try:
        check_size(notebook.size)
        text = notebook.read()
    except Unreadable:
        return
    imported = set(re.findall(rb"(?:import|from) +(\w+)", text))
    own = stem(notebook.parts[depth])
    named = [
        file
        for file in files[: limits.BESIDE_FILES]
        if file not in owned[own]
        and (file.parts[-1].encode() in text or stem(file.parts[depth]).encode() in imported)
    ]
    for name in list(owned):
        owned[name] = [file for file in owned[name] if file not in named]
        if name == own:
            owned[name] += named
        elif not owned[name]:
            del owned[name]


def is_work(file: File, depth: int) -> bool:
    """Whether a file could be a student's, as a roster or a README lying loose is not."""
    if file.parts[depth] in ("index.html", "data"):  # a contents page; the data sets
        return False
    return len(file.parts) > depth + 1 or is_notebook(file) or file.has_suffix(*MISTAKEN_WORK)


def enclosing_folders(files: list[File], zipped: bool) -> int:
    """How many folders, such as `submissions/`, stand above the students' own names."""
    paths = [file.parts for file in files if is_notebook(file) or file.has_suffix(".zip")]
    depth = 0
    while len({file.parts[depth] for file in files if is_work(file, depth)}) == 1:
        # Zipping a folder wraps it. On disk, one folder of notebooks is one student's.
        inside = {path[depth + 1] for path in paths if len(path) > depth + (1 if zipped else 2)}
        if len(inside) < 2 and not (zipped and paths and min(map(len, paths)) > depth + 2):
            break
        depth += 1
        files = [file for file in files if len(file.parts) > depth]
    return depth
