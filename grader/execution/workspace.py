"""Fill a student's scratch folder, so that it looks like the folder that Jupyter ran in."""

import errno
import os
import shutil
from contextlib import suppress
from pathlib import Path, PurePosixPath, PureWindowsPath

from msgspec.structs import replace

import course_utils
from grader.course.limits import Limits
from grader.execution.process import Process

_COURSE_UTILS = Path(course_utils.__file__).parent


class Workspace:
    """The files that a notebook finds around it.

    Every process gets copies, which it may change as it could at home. The teacher's files win
    over a student's of the same name: an answer is checked on the data that was set.

    kit: the teacher's files by relative path, each as a file to copy or as its content.
    beside: what the student handed in beside the notebook.
    left_out: the names in `beside` that did not fit within `disk_mb` and `files`.
    """

    def __init__(
        self, kit: dict[str, Path | bytes], beside: dict[str, bytes], limits: Limits
    ) -> None:
        self.left_out: list[str] = []
        self._files = dict(kit)
        room, places = limits.disk_mb * 2**20, limits.files
        # Smallest first, so that a large stray file never displaces a module.
        for name, content in sorted(beside.items(), key=lambda item: (len(item[1]), item[0])):
            if name in kit or not _is_the_students_own(name):
                continue
            room, places = room - len(content), places - 1
            if room < 0 or places < 0:
                self.left_out.append(name)
            else:
                self._files[name] = content

    def furnish(self, process: Process) -> Process:
        """Write the files for a process that has run no student code yet."""
        folder = process.folder
        try:
            self._add_course_utils(folder / "course_utils", process.confined)
            for name, content in self._files.items():
                if isinstance(content, Path):
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(content, folder / name)
                else:
                    _write_new(folder / name, content)
            given = _hand_over(folder)
        except BaseException:
            process.reap()
            process.channel.close()
            raise
        return replace(process, given_files=len(given), given_bytes=sum(given))

    def _add_course_utils(self, to: Path, confined: bool) -> None:
        # A link costs nothing, but is safe only if nothing can be written through it.
        added = any(PurePosixPath(name).parts[0].lower() == to.name for name in self._files)
        if added or not confined:
            shutil.copytree(_COURSE_UTILS, to, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            to.symlink_to(_COURSE_UTILS)


def _is_the_students_own(name: str) -> bool:
    """Whether a name stays inside the folder, and is neither the kit's code nor a cache."""
    path = PureWindowsPath(name)  # which splits at both kinds of slash
    if not path.parts or path.anchor or {"..", "__pycache__"} & set(path.parts):
        return False
    in_package = _COURSE_UTILS.joinpath(*path.parts[1:])
    return path.parts[0] != "course_utils" or not os.path.exists(in_package)  # noqa: PTH110


def _write_new(path: Path, content: bytes) -> None:
    """Write a file, unless its name is taken or is one that this system does not allow."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
    except (FileExistsError, NotADirectoryError, IsADirectoryError, FileNotFoundError, ValueError):
        pass
    except OSError as error:  # a full disk is the grader's fault, and must cost no marks
        if error.errno not in (errno.ENAMETOOLONG, errno.EINVAL, errno.EILSEQ, errno.EACCES):
            raise


def _hand_over(folder: Path) -> list[int]:
    """Give everything in a folder to its owner, who may be another user. Return the sizes."""
    owner, sizes = folder.stat(), []
    for parent, folders, files in os.walk(folder):
        for name in [*folders, *files]:
            with suppress(FileNotFoundError):  # a new interpreter makes files while it starts
                path = Path(parent, name)
                found = path.lstat()
                sizes.append(found.st_size)
                if found.st_uid != owner.st_uid:
                    os.lchown(path, owner.st_uid, owner.st_gid)
    return sizes
