"""The student kit: a zip made from an allow-list, so that nothing else can slip in."""

import zipfile
from pathlib import Path
from string import Template

import yaml

import course_utils
from grader.course import Assignment, Course
from grader.scoring.versions import LIBRARIES, PYTHON, imported_libraries, pinned

# These change no result, so students get whatever is current.
_EDITOR = {"ipython": "ipython", "ipywidgets": "ipywidgets>=8.1", "jupyterlab": "jupyterlab>=4.2"}


def write_kit(course: Course, assignments: list[Assignment], to: Path) -> None:
    """Zip these built notebooks with their examples and data, `course_utils` and instructions."""
    released, package = course.root / "notebooks", Path(course_utils.__file__).parent
    files = {}
    for assignment in assignments:
        for name in (assignment.path.name, f"examples/{assignment.name}.json"):
            files[name] = released / name
        # Not notebooks/data, which may still hold a file that the author has withdrawn.
        for path in assignment.released_data_files:
            files[path.relative_to(assignment.path.parent).as_posix()] = path
    for path in package.rglob("*"):
        if path.suffix in (".py", ".csv", ".md", ".txt") or path.name == "LICENSE":
            files[path.relative_to(package.parent).as_posix()] = path
    with zipfile.ZipFile(to, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as kit:
        for name, text in _instructions(assignments).items():
            entry = zipfile.ZipInfo(f"{to.stem}/{name}")
            entry.external_attr = 0o100644 << 16  # or only its owner could read it
            kit.writestr(entry, text)
        for name, path in sorted(files.items()):
            kit.write(path, f"{to.stem}/{name}")


def _instructions(assignments: list[Assignment]) -> dict[str, str]:
    """The files that set a student up with the Python and the libraries that will grade them."""
    libraries = {*LIBRARIES, *imported_libraries(assignments)} - _EDITOR.keys()
    requirements = [*_EDITOR.values(), *pinned(libraries)]
    environment = {
        "name": "classification",
        "channels": ["conda-forge", "nodefaults"],
        # By pip, because conda-forge does not have every release.
        "dependencies": [f"python={PYTHON}", "pip", {"pip": requirements}],
    }
    readme = Path(__file__).with_name("kit_files").joinpath("README.md").read_text("utf-8")
    return {
        "README.md": Template(readme).substitute(python=PYTHON),
        "environment.yml": yaml.safe_dump(environment, sort_keys=False),
        "requirements.txt": "\n".join([f"# For Python {PYTHON}.", *requirements, ""]),
    }
