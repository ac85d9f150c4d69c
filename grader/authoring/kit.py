"""The student kit: a zip made from an allow-list, so that nothing else can slip in."""

import zipfile
from pathlib import Path

import course_utils
from grader.course import Assignment, Course


def write_kit(course: Course, assignments: list[Assignment], to: Path) -> None:
    released, package = course.root / "notebooks", Path(course_utils.__file__).parent
    files = {path.name: path for path in Path(__file__).with_name("kit_files").glob("*.*")}
    for assignment in assignments:
        for name in (assignment.path.name, f"examples/{assignment.name}.json"):
            files[name] = released / name
        # Not notebooks/data, which may still hold a file that the author has withdrawn.
        for path in assignment.data_files:
            files[path.relative_to(assignment.path.parent).as_posix()] = path
    for path in package.rglob("*"):
        if path.suffix in (".py", ".csv", ".md", ".txt") or path.name == "LICENSE":
            files[path.relative_to(package.parent).as_posix()] = path
    with zipfile.ZipFile(to, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as kit:
        for name, path in sorted(files.items()):
            kit.write(path, f"{to.stem}/{name}")
