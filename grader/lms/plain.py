"""No LMS: a folder or a zip that a teacher arranged, and a CSV file with a heading or two."""

from grader.intake.files import MISTAKEN_WORK, File, is_notebook, stem
from grader.lms.base import LMS, Fields
from grader.lms.names import EMAILS, IDENTIFYING, IDS
from grader.lms.records import Envelope, Sender


class Plain(LMS):
    """A student's work is `wtan/work.ipynb`, `wtan.ipynb` or `wtan.zip`."""

    takes_new_columns = True

    def recognises(self, rows: list[list[str]]) -> bool:
        return bool(IDENTIFYING.intersection(self.keys(rows)))

    def student_id(self, fields: Fields) -> str:
        has_ids = fields.keys() & {*IDS, *EMAILS, "student"}
        return super().student_id(fields) if has_ids else self.student_name(fields)


def by_own_names(files: list[File], depth: int) -> dict[Envelope, list[File]]:
    """Group files by the folder or the file name that stands `depth` folders down."""
    envelopes: dict[Envelope, list[File]] = {}
    for file in files:
        if is_work(file, depth):
            in_folder = len(file.parts) > depth + 1
            name = file.parts[depth] if in_folder else stem(file.parts[depth])
            envelope = Envelope(Sender(name, name), named_by_file=not in_folder)
            envelopes.setdefault(envelope, []).append(file)
    return envelopes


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
