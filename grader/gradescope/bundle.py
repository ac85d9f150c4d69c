"""Write the zip that Gradescope builds its autograder from."""

import re
import zipfile
from importlib import metadata
from pathlib import Path

import msgspec

import course_utils
from grader.course import Assignment
from grader.gradescope.autograde import BundleSettings
from grader.scoring.versions import PYTHON, imported_libraries, pinned

_HERE = Path(__file__).parent
_UNUSED = {"flask", "jupyterlab", "nbclient", "waitress"}
MEMORY_MB = 400  # what is left of Gradescope's 768 MB
TOTAL_SECONDS = 240  # of CPU, which half a core gives in eight of Gradescope's ten minutes


def write_bundle(assignment: Assignment, settings: BundleSettings, to: Path) -> None:
    """Zip the scripts, this package, and the assignment with its checks and seed."""
    files = {name: (_HERE / name).read_bytes() for name in ("setup.sh", "run_autograder")}
    for package in (_HERE.parent, Path(course_utils.__file__).parent):
        for path in filter(Path.is_file, package.rglob("*")):
            name = path.relative_to(package.parent)
            if not {"bundled", "__pycache__"} & set(name.parts):
                files[f"lib/{name.as_posix()}"] = path.read_bytes()
    for path in [assignment.path, *assignment.supporting_files]:
        files[f"course/{path.relative_to(assignment.path.parents[1]).as_posix()}"] = (
            path.read_bytes()
        )
    limits = msgspec.structs.asdict(assignment.limits)
    limits["memory_mb"] = min(limits["memory_mb"], MEMORY_MB)
    limits["total_seconds"] = min(limits["total_seconds"], TOTAL_SECONDS)
    texts = {
        "course/course.toml": ["[limits]", *(f"{key} = {value}" for key, value in limits.items())],
        "python-version": [PYTHON],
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
    return pinned(names | imported_libraries([assignment]))
