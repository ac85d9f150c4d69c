"""Write the zip that Gradescope builds its autograder from."""

import re
import sys
import zipfile
from importlib import metadata
from pathlib import Path

import msgspec

import course_utils
from grader.course import Assignment, Course
from grader.gradescope.autograde import BundleSettings

_HERE = Path(__file__).parent
_UNUSED = {"flask", "jupyterlab", "nbclient", "waitress"}
MEMORY_MB = 400  # what is left of Gradescope's 768 MB


def write_bundle(
    course: Course, assignment: Assignment, settings: BundleSettings, to: Path
) -> None:
    files = {name: (_HERE / name).read_bytes() for name in ("setup.sh", "run_autograder")}
    for package in (_HERE.parent, Path(course_utils.__file__).parent):
        for path in filter(Path.is_file, package.rglob("*")):
            name = path.relative_to(package.parent)
            if not {"bundled", "__pycache__"} & set(name.parts):
                files[f"lib/{name.as_posix()}"] = path.read_bytes()
    for path in [assignment.path, *assignment.supporting_files]:
        files[f"course/{path.relative_to(course.root).as_posix()}"] = path.read_bytes()
    limits = msgspec.structs.asdict(course.limits)
    limits["memory_mb"] = min(limits["memory_mb"], MEMORY_MB)
    texts = {
        "course/course.toml": ["[limits]", *(f"{key} = {value}" for key, value in limits.items())],
        "python-version": ["{}.{}".format(*sys.version_info)],
        "requirements.txt": _requirements(assignment),
        "settings.json": [msgspec.json.encode(settings).decode()],
    }
    files |= {name: "\n".join([*lines, ""]).encode() for name, lines in texts.items()}
    to.touch(mode=0o600)  # it holds the solution and the seed
    with zipfile.ZipFile(to, "w") as bundle:
        for member, content in files.items():
            entry = zipfile.ZipInfo(member)
            entry.create_system = 3  # Unix, or the mode below is ignored
            entry.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            bundle.writestr(entry, content, zipfile.ZIP_DEFLATED)


def _requirements(assignment: Assignment) -> list[str]:
    """Our dependencies and the notebook's own, at the versions that `grade` uses here."""
    ours = [
        line for line in metadata.requires("classification-course") or [] if "extra" not in line
    ]
    names = {re.split(r"[^\w-]", line)[0] for line in ours} - _UNUSED
    code = "\n".join(cell.source for cell in assignment.solution if cell.kind == "code")
    providers = metadata.packages_distributions()
    for module in re.findall(r"(?m)^\s*(?:import|from) (\w+)", code):
        names.update(providers.get(module, []))
    installed = {
        each.name.lower().replace("_", "-"): each.version for each in metadata.distributions()
    }
    return [
        f"{name}=={installed[name]}" if name in installed else name
        for name in sorted(
            {name.lower().replace("_", "-") for name in names} - {"classification-course"}
        )
    ]
