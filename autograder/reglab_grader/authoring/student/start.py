"""Install the course kit, copy new notebooks into work/, and open JupyterLab there."""

from __future__ import annotations

import argparse
import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to JupyterLab.", allow_abbrev=False)
    parser.add_argument("--conda", action="store_true", help="get Python from conda")
    parser.add_argument("--here", action="store_true", help="install into this Python and stop, as on a hub or Colab")
    options, for_lab = parser.parse_known_args()
    if not (HERE / "kit").is_dir():
        sys.exit("Unpack the whole zip first, then run start.py in the unpacked folder.")
    copy_notebooks()
    wheel = max((HERE / "kit").glob("*.whl"), key=lambda path: [int(n) for n in path.name.split("-")[1].split(".")])
    if options.here:
        install(Path(sys.executable), wheel, "")
        print("Ready. Restart the kernel of any open notebook. The notebooks are in regression-lab/work.")
        return
    folder = HERE / (".conda" if options.conda or (HERE / ".conda").is_dir() else ".venv")
    windows = "python.exe" if folder.name == ".conda" else "Scripts/python.exe"
    python = folder / (windows if os.name == "nt" else "bin/python")
    marker, digest = folder / "kit-installed", hashlib.sha256(wheel.read_bytes()).hexdigest()
    if not (python.exists() and marker.is_file()):
        make_environment(folder)
    if not marker.is_file() or marker.read_text(encoding="ascii") != digest:
        install(python, wheel, "[lab]")
        marker.write_text(digest, encoding="ascii")
    # With the kit loaded from the start, an explorer that is run first in a new kernel can say how to resume.
    startup = folder / "etc" / "ipython" / "startup" / "reglab_kit.py"
    startup.parent.mkdir(parents=True, exist_ok=True)
    startup.write_text('__import__("reglab")\n', encoding="ascii")
    # Jupyter would otherwise prefer a kernel that the student installed for something else.
    settings = {"JUPYTER_PREFER_ENV_PATH": "1", "PATH": f"{python.parent}{os.pathsep}{os.environ.get('PATH', '')}"}
    command = [str(python), "-m", "jupyterlab", *for_lab]
    sys.exit(subprocess.call(command, cwd=HERE / "work", env={**os.environ, **settings}))


def copy_notebooks() -> None:
    """Bring each file's newest version into work/, unless the student has changed the one that is there."""
    versions: dict[Path, list[bytes]] = {}
    for edition in sorted((HERE / "originals").iterdir()):
        for path in filter(Path.is_file, edition.rglob("*")):
            versions.setdefault(path.relative_to(edition), []).append(path.read_bytes())
    for name, contents in versions.items():
        target = HERE / "work" / name
        if not target.exists() or target.read_bytes() in contents[:-1]:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(contents[-1])


def make_environment(folder: Path) -> None:
    print("Setting up. This takes a few minutes, and needs the internet this once.", flush=True)
    if folder.name == ".venv":
        if sys.version_info[:2] < (3, 11):  # noqa: UP036
            sys.exit("The course needs Python 3.11 or later. Get it from python.org, or run: python start.py --conda")
        if importlib.util.find_spec("ensurepip") is None:
            sys.exit("This Python cannot make an environment. On Debian or Ubuntu, run: sudo apt install python3-venv")
        # The pip that comes with an older Python takes over twice as long as a new one.
        run(sys.executable, "-m", "venv", "--clear", "--upgrade-deps", folder)
        return
    conda = os.environ.get("CONDA_EXE") or next(filter(None, map(shutil.which, ("conda", "mamba", "micromamba"))), None)
    if conda is None:
        sys.exit("conda was not found. Open the Anaconda or Miniforge prompt, or leave out --conda.")
    run(
        conda,
        "create",
        "--yes",
        "--prefix",
        folder,
        "--override-channels",
        "-c",
        "conda-forge",
        "python>=3.11,<3.14",
        "pip",
    )


def install(python: Path, wheel: Path, extra: str) -> None:
    pip = (python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check")
    run(*pip, f"kit/{wheel.name}{extra}")
    # A newer zip may bring another kit with the same version number.
    run(*pip, "--force-reinstall", "--no-deps", f"kit/{wheel.name}")


def run(*command: object) -> None:
    if subprocess.call([str(part) for part in command], cwd=HERE):
        sys.exit("The set-up stopped; the lines above say why. Check your connection and run the same command again.")


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
