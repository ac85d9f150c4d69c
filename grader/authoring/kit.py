"""The student kit: a zip made from an allow-list, so that nothing else can slip in."""

import zipfile
from pathlib import Path
from string import Template

import yaml

import course_utils
from grader.authoring.practice import as_text, practice_notebook
from grader.course import Assignment, Course
from grader.scoring.versions import LIBRARIES, PYTHON, imported_libraries, pinned

# These change no result, so students get whatever is current.
_EDITOR = {"ipython": "ipython", "ipywidgets": "ipywidgets>=8.1", "jupyterlab": "jupyterlab>=4.2"}


def write_kit(
    course: Course, assignments: list[Assignment], to: Path, practice: bool = False
) -> None:
    """Zip these built notebooks with their examples and data, `course_utils` and instructions.

    With `practice`, the notebooks are the practice editions, which hold the answers.
    """
    package = Path(course_utils.__file__).parent
    files, texts = {}, _instructions(assignments, practice)
    for assignment in assignments:
        name = assignment.path.name
        if practice:
            texts[name] = as_text(practice_notebook(course, assignment))
        else:
            files[name] = course.root / "notebooks" / name
        files |= companions(course, assignment)
    for path in package.rglob("*"):
        if path.suffix in (".py", ".csv", ".md", ".txt") or path.name == "LICENSE":
            files[path.relative_to(package.parent).as_posix()] = path
    with zipfile.ZipFile(to, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as kit:
        for name, text in texts.items():
            entry = zipfile.ZipInfo(f"{to.stem}/{name}")
            entry.external_attr = 0o100644 << 16  # or only its owner could read it
            kit.writestr(entry, text, zipfile.ZIP_DEFLATED)
        for name, path in sorted(files.items()):
            kit.write(path, f"{to.stem}/{name}")


def companions(course: Course, assignment: Assignment) -> dict[str, Path]:
    """The examples and data that a notebook needs, by their paths relative to it."""
    examples = f"examples/{assignment.name}.json"
    files = {examples: course.root / "notebooks" / examples}
    # Not notebooks/data, which may still hold a file that the author has withdrawn.
    for path in assignment.released_data_files:
        files[path.relative_to(assignment.path.parent).as_posix()] = path
    return files


def _instructions(assignments: list[Assignment], practice: bool) -> dict[str, str]:
    """The files that set a student up with the Python and the libraries that will grade them."""
    libraries = {*LIBRARIES, *imported_libraries(assignments)} - _EDITOR.keys()
    requirements = [*_EDITOR.values(), *pinned(libraries)]
    environment = {
        "name": "classification",
        "channels": ["conda-forge", "nodefaults"],
        # By pip, because conda-forge does not have every release.
        "dependencies": [f"python={PYTHON}", "pip", {"pip": requirements}],
    }
    pages = Path(__file__).with_name("kit_files")
    readme = (pages / "README.md").read_text("utf-8")
    ending = (pages / ("practice.md" if practice else "credit.md")).read_text("utf-8")
    return {
        "README.md": Template(readme).substitute(python=PYTHON, ending=ending.rstrip()),
        "environment.yml": yaml.safe_dump(environment, sort_keys=False),
        "requirements.txt": "\n".join([f"# For Python {PYTHON}.", *requirements, ""]),
    }
