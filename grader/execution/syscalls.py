"""The seccomp allow-list: compute, use files and start threads, and nothing else."""

import ctypes
import errno
import os
import struct
import tempfile

_ALLOWED = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 pipe pipe2 fsync fdatasync
    ftruncate sendfile stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2
    readlink readlinkat getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename
    renameat renameat2 umask flock
    brk mmap mremap munmap mprotect madvise msync mbind membarrier
    futex rseq set_robust_list set_tid_address sched_yield sched_getaffinity getcpu exit exit_group
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall setitimer getitimer alarm
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage pause
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait recvfrom getsockname
    getpid gettid getppid getuid geteuid getgid getegid getrlimit getrandom uname sysinfo
"""
# Landlock does not govern these, yet `shutil.copy` needs them to seem to succeed.
_PRETENDED = "chmod fchmod fchmodat utimensat"
_CLONE_THREAD, _AF_UNIX, _F_SETLKW, _F_DUPFD_CLOEXEC = 0x10000, 1, 7, 1030
_PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS, _FILTER_MODE = 22, 38, 2
_CAPABILITIES_V3 = 0x20080522


class SyscallFilter:
    """Compiled once; loading the result is all that each fork pays."""

    def __init__(self) -> None:
        import pyseccomp as seccomp  # raises where the system has no libseccomp

        rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

        def allow(name: str, *conditions: tuple[int, ...]) -> None:
            rules.add_rule(seccomp.ALLOW, name, *(seccomp.Arg(*each) for each in conditions))

        for name in _ALLOWED.split():
            allow(name)
        for name in _PRETENDED.split():
            rules.add_rule(seccomp.ERRNO(0), name)
        for name, flags in (("open", 1), ("openat", 2)):
            # Before its third version Landlock lets O_RDONLY | O_TRUNC empty a file.
            allow(name, (flags, seccomp.MASKED_EQ, os.O_TRUNC, 0))
            for mode in (os.O_WRONLY, os.O_RDWR):
                allow(name, (flags, seccomp.MASKED_EQ, os.O_ACCMODE, mode))
        allow("clone", (0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
        allow("fcntl", (1, seccomp.LE, _F_SETLKW))  # not F_SETOWN, which aims signals
        allow("fcntl", (1, seccomp.EQ, _F_DUPFD_CLOEXEC))
        allow("prlimit64", (0, seccomp.EQ, 0), (2, seccomp.EQ, 0))  # read its own
        # An event loop wakes itself through a socket pair, which has no address to send to.
        allow("socketpair", (0, seccomp.EQ, _AF_UNIX))
        allow("sendto", (4, seccomp.EQ, 0))
        allow("ioctl", (1, seccomp.EQ, 0x5421))  # FIONBIO
        allow("ioctl", (1, seccomp.EQ, 0x5451))  # FIOCLEX
        # These answers make callers fall back on what is allowed.
        rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
        rules.add_rule(seccomp.ERRNO(errno.ENOTSUP), "listxattr")
        with tempfile.TemporaryFile() as file:
            rules.export_bpf(file)
            file.seek(0)
            program = file.read()
        self._program = ctypes.create_string_buffer(program)
        self._header = struct.pack("HP", len(program) // 8, ctypes.addressof(self._program))
        self._libc = ctypes.CDLL(None, use_errno=True)

    def load(self) -> None:
        """Give up every capability, then every system call that is not listed."""
        libc, word = self._libc, ctypes.c_ulong
        if (
            libc.capset(struct.pack("Ii", _CAPABILITIES_V3, 0), bytes(24))
            or libc.prctl(_PR_SET_NO_NEW_PRIVS, word(1), word(0), word(0), word(0))
            or libc.prctl(_PR_SET_SECCOMP, word(_FILTER_MODE), self._header, word(0), word(0))
        ):
            raise OSError(ctypes.get_errno(), "seccomp could not be switched on")

    def die_with_parent(self) -> None:
        """Have the system kill this process when the fork server ends."""
        self._libc.prctl(1, ctypes.c_ulong(9))  # PR_SET_PDEATHSIG, SIGKILL
