"""Install the course kit, bring new lessons and corrections into work/, and open JupyterLab there."""

from __future__ import annotations

import argparse
import io
import sys
from pathlib import Path

from reglab.starting import environment
from reglab.starting.folders import KIT, WORK, gather


def main(here: str) -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to JupyterLab.", allow_abbrev=False)
    parser.add_argument("--conda", action="store_true", help="get Python from conda")
    parser.add_argument("--here", action="store_true", help="install into this Python and stop, as on a JupyterHub")
    parser.add_argument("--alone", action="store_true", help="do not look for this course's other folders")
    options, for_lab = parser.parse_known_args()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace", line_buffering=True)
    try:
        home, told = gather(Path(here).resolve(), options.alone)
        for line in told:
            print(line)
        wheel = max((home / KIT).glob("reglab_kit-*-any.whl"), key=_age)
        if options.here:
            environment.require_new_python()
            environment.install(Path(sys.executable), wheel)
            print(f"Ready. Restart the kernel of any open notebook. The notebooks are in {home / WORK}.")
            return 0
        return environment.run_lab(environment.prepared(home, wheel, options.conda), home / WORK, for_lab)
    except OSError as error:
        sys.exit(f"The course could not start: {error}. See TROUBLESHOOTING.html.")
    except KeyboardInterrupt:
        return 130


def _age(wheel: Path) -> tuple[list[int], str]:
    """Its version, then its build tag, which is the time of its zip."""
    _, version, build, *_ = wheel.name.split("-")
    return [int(number) for number in version.split(".")], build if build.isdigit() else ""
