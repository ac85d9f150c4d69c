"""Shut a process in: Landlock (or, for root, a user of its own), rlimits and seccomp."""

import ctypes.util
import mimetypes
import os
import site
import sys
import sysconfig
import tempfile
import zoneinfo
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import course_utils
from grader.course.limits import Limits
from grader.execution.syscalls import SyscallFilter

_WAYS_ON = "Use WSL2 or a container, or pass --unconfined to run it with all of your own rights."
# What libraries open unasked, and fail over if the file exists and cannot be read.
_SYSTEM = """/lib /lib64 /usr/lib /usr/lib64 /usr/share/fonts /etc/ld.so.cache /etc/localtime
    /etc/timezone /dev/urandom /proc/cpuinfo /proc/meminfo /sys/devices/system/cpu
    /sys/fs/cgroup/cpu.max /sys/fs/cgroup/cpu"""


def available() -> bool:
    """Whether students' code can be confined on this machine."""
    return obstacle() is None


@cache
def obstacle() -> str | None:
    """Why students' code cannot be confined on this machine, and what to do. None if it can."""
    if sys.platform != "linux" or not ctypes.util.find_library("seccomp"):
        reason = f"that needs Linux with libseccomp. {_WAYS_ON}"
    elif os.geteuid() == 0 or (reason := _landlock_obstacle()) == "":
        return None
    return f"Students' code cannot be confined here: {reason}"


@cache
def _landlock_obstacle() -> str:
    """Why Landlock cannot be used, or "" if it can."""
    import landlockpy

    try:
        if landlockpy.abi_version() == 0:
            return f"that needs either Landlock (Linux 5.13 or later) or root. {_WAYS_ON}"
        # Landlock binds only the thread that asks for it.
        with ThreadPoolExecutor(1) as thread:
            ignored = thread.submit(_folder_that_landlock_ignores).result()
    except OSError as error:
        return (
            f"the system forbids Landlock ({os.strerror(error.errno or 0)}), as the seccomp "
            "profile of an old container does. Update the container's runtime, run as root in "
            "it, or pass --unconfined to run the code with all of your own rights."
        )
    if ignored:
        return (
            f"Landlock cannot give access to {ignored}. That happens on a shared drive, such as "
            "WSL2's /mnt/c or a folder mounted by Docker Desktop. Install Python and this package "
            "on Linux's own disk, as under your home folder. Your course and grades can stay."
        )
    return ""


def _folder_that_landlock_ignores() -> str | None:
    """Allow this thread the folders that every kernel needs, and see whether it can read them."""
    from landlockpy import AccessFS, Ruleset

    needed = [sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"), *course_utils.__path__]
    needed = [folder for folder in [*needed, tempfile.gettempdir()] if os.access(folder, os.R_OK)]
    with Ruleset() as rules:
        for folder in needed:
            rules.allow_path(folder, AccessFS.READ_DIR)
        rules.restrict()
    for folder in needed:
        try:
            os.scandir(folder).close()
        except PermissionError:
            return folder
    return None


class Confinement:
    """The rules for a student's process. Prepared once in the fork server, entered by each fork.

    secrets: paths that stay unreadable even if they lie among the libraries.
    """

    def __init__(self, secrets: list[Path]) -> None:
        self._filter = SyscallFilter()
        self._has_landlock = not _landlock_obstacle()
        roots = {path.resolve() for path in _libraries() if path.exists()}
        secrets = [path.resolve() for path in secrets]
        self._files = [
            (str(path), path.is_dir())
            for root in roots
            if not roots.intersection(root.parents)
            for path in _all_but(root, secrets)
        ]
        # Imports list these. Listing shows names, never contents.
        self._listed = [entry for entry in site.getsitepackages() if Path(entry).is_dir()]

    def grant(self, folder: str, pid: int) -> None:
        """Make a scratch folder the property of the user that the process `pid` runs as."""
        if not self._has_landlock:
            os.chown(folder, _user_of(pid), _user_of(pid))

    def enter(self, folder: str, limits: Limits) -> None:
        """Confine this process for good. It can then write only in `folder`."""
        import resource

        in_use = int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()
        for kind, most in (
            (resource.RLIMIT_AS, in_use + int(limits.memory_mb * 2**20)),
            (resource.RLIMIT_FSIZE, int(limits.disk_mb * 2**20)),
            (resource.RLIMIT_NOFILE, 64),
            (resource.RLIMIT_CORE, 0),
        ):
            resource.setrlimit(kind, (most, most))
        if self._has_landlock:
            self._landlock(folder)
        else:
            self.grant(folder, os.getpid())
            os.setgroups([])
            os.setgid(_user_of(os.getpid()))
            os.setuid(_user_of(os.getpid()))
        self._filter.die_with_parent()
        self._filter.load()

    def _landlock(self, folder: str) -> None:
        from landlockpy import AccessFS as Access
        from landlockpy import Ruleset, Scope

        read = Access.READ_FILE | Access.READ_DIR
        write = Access.WRITE_FILE | Access.TRUNCATE
        create = Access.MAKE_REG | Access.MAKE_DIR | Access.REMOVE_FILE | Access.REMOVE_DIR
        with Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET) as rules:
            for path, is_folder in self._files:
                rules.allow_path(path, read if is_folder else Access.READ_FILE)
            for path in self._listed:
                rules.allow_path(path, Access.READ_DIR)
            rules.allow_path("/proc/self", read)
            rules.allow_path(os.devnull, Access.READ_FILE | write)
            rules.allow_path(folder, read | write | create | Access.REFER)
            rules.restrict()


def _user_of(pid: int) -> int:
    """Processes that are alive together get different users, so that they cannot meet."""
    return 20000 + pid % 40000


def _libraries() -> list[Path]:
    """Not the rest of sys.path: an editable install puts a whole checkout there."""
    prefixes = [Path(prefix) / "lib" for prefix in (sys.prefix, sys.base_prefix)]
    packages = [*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib")]
    # Under conda the time zones lie in the environment's own share/.
    tables = [*zoneinfo.TZPATH, *mimetypes.knownfiles, sys.executable]
    return [*prefixes, *map(Path, [*packages, *tables, *_SYSTEM.split(), *course_utils.__path__])]


def _all_but(root: Path, secrets: list[Path]) -> Iterator[Path]:
    """Landlock can only allow, so a secret inside a library is left out by naming all around it."""
    inside = [secret for secret in secrets if secret.is_relative_to(root)]
    if not inside:
        yield root
    elif root not in inside:
        for child in root.iterdir():
            # A link is read through its target, which is allowed or not on its own account.
            if not child.is_symlink() and not child.name.endswith(".dist-info"):
                yield from _all_but(child, inside)
