"""Shut a process in: Landlock (or, for root, a user of its own), rlimits and seccomp."""

import ctypes.util
import os
import site
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from grader.course.limits import Limits
from grader.execution.syscalls import SyscallFilter

WAYS_ON = (
    "Students' code cannot be confined here: that needs Linux with libseccomp, and either "
    "Landlock (kernel 5.13 or later) or root. Use WSL2 or a container, or pass --unconfined "
    "to run it with all of your own rights."
)
_SYSTEM = """/lib /lib64 /usr/lib /usr/lib64 /usr/share/fonts /usr/share/zoneinfo /etc/ld.so.cache
    /etc/localtime /dev/urandom /sys/devices/system/cpu"""


@cache
def available() -> bool:
    if sys.platform != "linux" or not ctypes.util.find_library("seccomp"):
        return False
    import landlockpy

    return landlockpy.abi_version() > 0 or os.geteuid() == 0


class Confinement:
    """Prepared once in the fork server, entered by each fork."""

    def __init__(self, secrets: list[Path]) -> None:
        import landlockpy

        self._filter = SyscallFilter()
        self._has_landlock = landlockpy.abi_version() > 0
        # No two fork servers at work together share one, so students cannot meet.
        self._user = 20000 + os.getpid() % 40000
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

    def grant(self, folder: str) -> None:
        """Make a scratch folder the property of the user that the next fork will be."""
        if not self._has_landlock:
            os.chown(folder, self._user, self._user)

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
            os.setgroups([])
            os.setgid(self._user)
            os.setuid(self._user)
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


def _libraries() -> list[Path]:
    """Not the rest of sys.path: an editable install puts a whole checkout there."""
    import course_utils

    prefixes = [Path(prefix) / "lib" for prefix in (sys.prefix, sys.base_prefix)]
    packages = [*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib")]
    return [*prefixes, *map(Path, [*packages, *_SYSTEM.split(), *course_utils.__path__])]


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
