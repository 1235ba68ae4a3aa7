"""The Python that a student works in."""

from __future__ import annotations

import contextlib
import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

_WINDOWS = os.name == "nt"
# jsonschema would spend two seconds compiling the grammar of a format that Jupyter never uses.
_LAB = "import sys; sys.modules['rfc3987_syntax'] = None; from jupyterlab.labapp import main; sys.exit(main())"
_OLD_PYTHON = (
    "The course needs Python 3.11 or later, and this is {}.{}. Get it from python.org, open a new terminal, and run "
    "python3 start.py (on Windows: py start.py). With conda, run: python start.py --conda"
)


def prepared(home: Path, wheel: Path, conda: bool) -> Path:
    """The folder's own Python, with the kit and JupyterLab in it."""
    folder = home / (".conda" if conda or (home / ".conda" / "kit-installed").is_file() else ".venv")
    windows = "python.exe" if folder.name == ".conda" else "Scripts/python.exe"
    python = folder / (windows if _WINDOWS else "bin/python")
    marker, digest = folder / "kit-installed", hashlib.sha256(wheel.read_bytes()).hexdigest()
    if not (marker.is_file() and _works(python)):
        _make(folder)
    if not marker.is_file() or marker.read_text(encoding="ascii") != digest:
        install(python, wheel, "[lab]")
        marker.write_text(digest, encoding="ascii")
    # With the kit loaded from the start, an explorer that is run first in a new kernel can say how to resume.
    startup = folder / "etc" / "ipython" / "startup" / "reglab_kit.py"
    startup.parent.mkdir(parents=True, exist_ok=True)
    startup.write_text('__import__("reglab")\n', encoding="ascii")
    return python


def require_new_python() -> None:
    if sys.version_info[:2] < (3, 11):
        sys.exit(_OLD_PYTHON.format(*sys.version_info))


def install(python: Path, wheel: Path, extra: str = "") -> None:
    """A package that is there, and is within the kit's bounds, stays as it is."""
    pip = (python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check")
    # The folder's name may hold brackets, which pip would read as extras.
    _run(*pip, "--upgrade-strategy=only-if-needed", f"./{wheel.name}{extra}", cwd=wheel.parent, env=settings(python))
    # A newer zip may bring another kit with the same version number.
    _run(*pip, "--force-reinstall", "--no-deps", f"./{wheel.name}", cwd=wheel.parent, env=settings(python))


def settings(python: Path) -> dict[str, str]:
    """What activating its environment would set. No script is used, as they hold paths that a move makes stale."""
    places = [python.parent]
    if _WINDOWS and (python.parent / "conda-meta").is_dir():
        places += [
            python.parent / name for name in ("Library/mingw-w64/bin", "Library/usr/bin", "Library/bin", "Scripts")
        ]
    path = os.pathsep.join([*map(str, places), os.environ.get("PATH", os.defpath)])
    # Jupyter would otherwise prefer a kernel that the student installed for something else.
    return {**os.environ, "PATH": path, "JUPYTER_PREFER_ENV_PATH": "1"}


def run_lab(python: Path, folder: Path, options: list[str], **more: str) -> int:
    command = [str(python), "-P", "-c", _LAB, *options]
    with subprocess.Popen(command, cwd=folder, env={**settings(python), **more}) as lab:
        # Ctrl-C reaches JupyterLab too, which asks whether to stop and then ends its kernels.
        while lab.returncode is None:
            with contextlib.suppress(KeyboardInterrupt):
                lab.wait()
    return lab.returncode


def _works(python: Path) -> bool:
    """It does not once the Python that it was made from has gone, or on another computer."""
    look = "import importlib.util as u, sys; sys.exit(not u.find_spec('jupyterlab'))"
    try:
        return not subprocess.run([str(python), "-c", look], env=settings(python), capture_output=True).returncode
    except OSError:
        return False


def _make(folder: Path) -> None:
    if folder.name == ".venv":
        require_new_python()
        if importlib.util.find_spec("ensurepip") is None:
            sys.exit("This Python cannot make an environment. On Debian or Ubuntu, run: sudo apt install python3-venv")
        # The pip that comes with an older Python takes over twice as long as a new one.
        command = [sys.executable, "-m", "venv", "--clear", "--upgrade-deps", str(folder)]
    else:
        found = filter(None, [os.environ.get("CONDA_EXE"), *map(shutil.which, ("conda", "mamba", "micromamba"))])
        conda = next(found, None) or sys.exit("conda was not found. Open its own prompt, or leave out --conda.")
        # conda may be a batch file, whose shell would read the signs of ">=" and "<" as redirections.
        command = [conda, "create", "--yes", "--prefix", str(folder), "--override-channels", "-c", "conda-forge"]
        command += ["python=3.13", "pip"]
        shutil.rmtree(folder, ignore_errors=True)
    print("Setting up. This takes a few minutes, and needs the internet this once.", flush=True)
    _run(*command, cwd=folder.parent)


def _run(*command: object, cwd: Path, env: dict[str, str] | None = None) -> None:
    if subprocess.call([str(part) for part in command], cwd=cwd, env=env):
        long_paths = " If they speak of long paths, move this folder to a short one, such as C:\\reglab." * _WINDOWS
        sys.exit(f"The set-up stopped; the lines above say why.{long_paths} Check your connection and start again.")
