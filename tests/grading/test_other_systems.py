"""The grader under what Windows, macOS and older Linux kernels do differently, simulated."""

import subprocess
from dataclasses import replace
from unittest import mock

import psutil
import pytest

from classroom import RIGHT, Desk, lost, solved
from reglab_grader.grading.sandbox import confinement
from reglab_grader.grading.sandbox.launcher import Launcher, Sandbox

WAITS = {
    "asleep": "import time; time.sleep(999)",
    "behind a launcher": "import subprocess, sys; subprocess.run([sys.executable, '-c', 'while True: pass'])",
}


@pytest.mark.parametrize("code", WAITS.values(), ids=WAITS)
def test_the_time_limit_fires_where_every_process_is_said_to_be_running(desk, monkeypatch, code):
    monkeypatch.setattr(psutil.Process, "status", lambda _: psutil.STATUS_RUNNING)
    result = desk(solved(mae=f"def mae(a, b):\n    {code}"), limits=replace(Desk.LIMITS, timeout=0.5))
    assert lost(result) == {"mae": "timeout"}


def test_a_worker_keeps_what_finds_a_per_user_install_and_no_secret(monkeypatch):
    given = {"APPDATA": "roaming", "PYTHONUSERBASE": "base", "REGLAB_SECRET": "secret"}
    for name, value in given.items():
        monkeypatch.setenv(name, value)
    with mock.patch.object(subprocess, "Popen") as popen:
        Launcher(Sandbox(fork=False))._popen({}, 0, 0)
    passed = popen.call_args.kwargs["env"]
    assert [passed.get(name) for name in given] == ["roaming", "base", None]


@pytest.mark.skipif(bool(confinement.gaps()), reason="this system cannot confine")
def test_no_file_is_emptied_by_opening_it_to_read(desk):
    """Landlock allows it in the scratch folder, as its older versions do everywhere. So only the filter can refuse."""
    attempt = """
    import contextlib, os
    with open("kept", "w") as file:
        file.write("text")
    for mode in (os.O_RDONLY, os.O_ACCMODE):
        with contextlib.suppress(PermissionError):
            os.open("kept", mode | os.O_TRUNC)
    assert os.path.getsize("kept") == 4
"""
    assert lost(desk(solved(mae=RIGHT["mae"].replace("\n", attempt, 1)))) == {}
