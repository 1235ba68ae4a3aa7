"""Confinement on Linux, with no privileges: Landlock for files and signals, seccomp for what Landlock leaves open."""

import contextlib
import ctypes
import errno
import os
import site
import socket
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from reglab_grader.shipped import PRIVATE_PACKAGES

_SYSTEM = (
    "/bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/local/lib /usr/share/fonts /usr/local/share/fonts "
    "/usr/share/zoneinfo /etc/ld.so.cache /etc/localtime /etc/mime.types /dev/urandom /dev/zero "
    "/proc /sys/devices/system/cpu /sys/fs/cgroup"
)
_REFUSED_CALLS = (
    # The network, and sockets on the file system.
    "socket connect io_uring_setup "
    # Changes to files that Landlock does not govern.
    "chmod fchmod fchmodat chown fchown lchown fchownat utime utimes futimesat utimensat truncate "
    "setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr "
    # Stores that would outlive the submission, or escape its limits.
    "shmget shmat msgget msgsnd msgrcv msgctl semget semop semctl shmctl mq_open mq_unlink add_key keyctl "
    "request_key memfd_create "
    # Reaching other processes.
    "ptrace process_vm_readv process_vm_writev pidfd_getfd setpriority ioprio_set sched_setscheduler "
    "sched_setparam sched_setattr unshare setns"
)
# fchmodat2, setxattrat, removexattrat and file_setattr: newer than some libseccomp, and alike on every processor.
_REFUSED_NUMBERS = (452, 463, 466, 469)
_OPENAT2 = 437
_SIGNAL_CALLS = "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo pidfd_send_signal"
_SCOPED_SIGNALS_ABI = 6


@cache
def gaps() -> list[str]:
    """Why this system cannot confine fully. Empty if it can."""
    if sys.platform != "linux":
        return ["confinement needs Linux"]
    return [
        *([] if _landlock_abi() else ["the kernel has no Landlock"]),
        *([] if _seccomp() else ["libseccomp is missing"]),
    ]


class Confinement:
    """Rules that are built once, and that each runner then takes on for good. It applies what the system has."""

    def __init__(self, scratch: str, private: list[str]) -> None:
        self.ruleset = _ruleset(scratch, private) if _landlock_abi() else None
        self.filter = _filter() if _seccomp() else None

    def enter(self) -> None:
        import py_landlock
        from py_landlock.prctl import set_no_new_privs

        set_no_new_privs()
        # Root gives up its capabilities, with which it could lift its own limits. 0x20080522 is the call's version.
        if ctypes.CDLL(None).capset((ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()):
            raise OSError("could not drop capabilities")
        if self.ruleset is not None:
            py_landlock.restrict_self(self.ruleset, None)
            os.close(self.ruleset)
        if self.filter is not None:
            self.filter.load()


def readable(private: list[str]) -> list[Path]:
    """The allow-list: Python, its libraries, the kit and the system's own files, less all that is private."""
    import numpy

    import reglab

    packages: list[Any] = [*site.getsitepackages(), site.getusersitepackages(), Path(numpy.__file__).parent.parent]
    libraries = [Path(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix)]
    python: list[Any] = [sysconfig.get_path("stdlib"), sys.executable, Path(sys.prefix, "pyvenv.cfg"), *reglab.__path__]
    roots = {Path(p).resolve() for p in (*packages, *libraries, *python, *_SYSTEM.split()) if os.path.exists(p)}
    # Another Python's copy of our wheel holds the same solutions.
    others = [found for root in roots if root.name.startswith("lib") for found in root.glob("python3*/*-packages")]
    hidden = {Path(folder, name).resolve() for folder in (*packages, *others) for name in PRIVATE_PACKAGES}
    hidden = {path for path in hidden if path.exists()} | {Path(path).resolve() for path in private}
    return sorted({path for root in roots for path in _carve(root, hidden)})


def _carve(path: Path, hidden: set[Path]) -> Iterator[Path]:
    """Landlock only allows, so a folder that holds something hidden is allowed entry by entry."""
    inside = {other for other in hidden if other.is_relative_to(path)}
    if not inside:
        yield path
    elif path not in inside:
        for entry in path.iterdir():
            if not entry.is_symlink():
                yield from _carve(entry, inside)


def _ruleset(scratch: str, private: list[str]) -> Any:
    if sys.platform != "linux":
        raise NotImplementedError
    import py_landlock as landlock
    from py_landlock import AccessFs as Access
    from py_landlock import abi

    version = landlock.get_abi_version()
    everything = abi.get_supported_fs(version)
    handled = landlock.RulesetAttr()
    handled.handled_access_fs = everything
    handled.handled_access_net = abi.get_supported_net(version)
    handled.scoped = abi.get_supported_scope(version)
    ruleset = landlock.create_ruleset(handled)
    read = Access.READ_FILE | Access.EXECUTE
    allowed = readable(private)
    rules = [(path, read | Access.READ_DIR if path.is_dir() else read) for path in allowed]
    # Importing lists the folder that a package is in. That shows the hidden packages' file names, and no more.
    rules += [(Path(p), Access.READ_DIR) for p in sys.path if any(a.parent == Path(p).resolve() for a in allowed)]
    rules.append((Path(os.devnull), Access.READ_FILE | Access.WRITE_FILE))
    rules.append((Path(scratch), everything & ~(Access.MAKE_CHAR | Access.MAKE_BLOCK | Access.MAKE_SOCK)))
    for path, access in rules:
        with contextlib.suppress(FileNotFoundError, PermissionError):
            rule = landlock.PathBeneathAttr()
            rule.allowed_access, rule.parent_fd = access, os.open(path, os.O_PATH)
            landlock.add_rule(ruleset, rule)
            os.close(rule.parent_fd)
    return ruleset


def _filter() -> Any:
    if sys.platform != "linux":
        raise NotImplementedError
    seccomp = _seccomp()
    rules, refuse = seccomp.SyscallFilter(seccomp.ALLOW), seccomp.ERRNO(errno.EPERM)
    names = _REFUSED_CALLS.split() + (_SIGNAL_CALLS.split() if _landlock_abi() < _SCOPED_SIGNALS_ABI else [])
    for call in (*names, *_REFUSED_NUMBERS):
        rules.add_rule(refuse, call)
    # asyncio needs a connected pair of stream sockets; a datagram pair could send to any address.
    for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):
        rules.add_rule(refuse, "socketpair", seccomp.Arg(1, seccomp.MASKED_EQ, 0xF, kind))
    # Before its third version, Landlock lets a file that may only be read be emptied as it is opened.
    for call, place in (("open", 1), ("openat", 2)):
        for mode in (os.O_RDONLY, os.O_ACCMODE):
            rules.add_rule(
                refuse, call, seccomp.Arg(place, seccomp.MASKED_EQ, os.O_ACCMODE | os.O_TRUNC, mode | os.O_TRUNC)
            )
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), _OPENAT2)  # its flags are out of a filter's sight
    for call in ("prlimit64", "sched_setaffinity"):
        rules.add_rule(refuse, call, seccomp.Arg(0, seccomp.NE, 0))
    # A child is told that it has detached but stays in the runner's group, so that one signal ends them all.
    for call in ("setsid", "setpgid"):
        rules.add_rule(seccomp.ERRNO(0), call)
    return rules


@cache
def _landlock_abi() -> int:
    import py_landlock

    try:
        return py_landlock.get_abi_version()
    except (py_landlock.LandlockError, OSError):
        return 0


@cache
def _seccomp() -> Any:
    try:
        import pyseccomp
    except (RuntimeError, OSError):
        return None
    return pyseccomp
