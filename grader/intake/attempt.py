"""Pick out the notebooks among the files of one attempt, opening the student's own zips."""

from contextlib import suppress

from grader.intake import limits
from grader.intake.files import MISTAKEN_WORK, File, is_notebook
from grader.intake.notebook import Unreadable
from grader.lms import LMS


def split_attempt(files: list[File], lms: LMS) -> tuple[list[File], list[File]]:
    """Split an attempt into the files to grade and the rest, with its zips opened.

    Those to grade are the notebooks or, failing any, the one file that best explains why there
    are none. Raises Unreadable if no file does.
    """
    files, failure = _unzipped(files)
    chosen = _to_grade(files, failure, lms)
    return chosen, [file for file in files if file not in chosen]


def _to_grade(files: list[File], failure: Unreadable | None, lms: LMS) -> list[File]:
    notebooks = [file for file in files if is_notebook(file)]
    # A checkpoint counts only if the student picked it by mistake for the notebook.
    notebooks = [file for file in notebooks if "-checkpoint." not in file.parts[-1]] or notebooks
    notebooks = notebooks or [file for file in files[:20] if _is_misnamed_notebook(file)]
    if len(notebooks) > limits.HAND_IN_NOTEBOOKS:
        raise Unreadable(
            f"There are {len(notebooks):,} notebooks in one hand-in; "
            f"the limit is {limits.HAND_IN_NOTEBOOKS}."
        )
    _check_total(sum(file.size for file in notebooks if file.size <= limits.NOTEBOOK_BYTES))
    if notebooks:
        return notebooks
    if failure:
        raise failure
    for file in files:
        if lms.is_typed_text(file):
            raise Unreadable("Text or a link was handed in, not a file. Upload the .ipynb file.")
        if file.has_suffix(*MISTAKEN_WORK) or len(files) == 1 and not lms.is_receipt(file):
            return [file]
    raise Unreadable("No notebook was handed in. Upload the .ipynb file.")


def _unzipped(files: list[File]) -> tuple[list[File], Unreadable | None]:
    """A bad zip is the cause only if no notebook came with it: it may be the data or the kit."""
    failure, size = None, 0
    for depth in range(limits.HAND_IN_ZIP_DEPTH + 1):
        zips = [file for file in files if file.has_suffix(".zip")]
        files = [file for file in files if not file.has_suffix(".zip")]
        for file in zips:
            try:
                if depth == limits.HAND_IN_ZIP_DEPTH:
                    raise Unreadable(
                        f"Zips are nested more than {depth} deep. Hand in the notebook."
                    )
                _check_total(size + file.size)
                size += file.size
                if len(files) > limits.HAND_IN_FILES:
                    raise Unreadable(f"The zips hold over {limits.HAND_IN_FILES:,} files.")
                files += file.unzipped()
            except Unreadable as error:
                failure = error
    return files, failure


def _check_total(size: int) -> None:
    if size > limits.HAND_IN_BYTES:
        raise Unreadable(
            f"The hand-in is too large: over {limits.HAND_IN_BYTES // limits.MB} MB unpacked. "
            "Hand in the notebook alone."
        )


def _is_misnamed_notebook(file: File) -> bool:
    if file.size <= limits.NOTEBOOK_BYTES:
        with suppress(Unreadable):
            data = file.read()
            return b"{" in data[:20] and b'"cell_type"' in data
    return False
