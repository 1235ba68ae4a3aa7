"""python -m benchmarks [NAME]..."""

import compileall
import os
import platform
import tempfile
from pathlib import Path

import click

from benchmarks import explorers, grading, hints, marking, notebooks
from reglab_grader.grading.executors import cores
from reglab_grader.shipped import KIT, PRIVATE_PACKAGES, package_folder

NAMES = ("stock", "scale", "start", "marking", "notebooks", "explorers", "hints")


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
@click.option("--submissions", default=100, show_default=True, help="The size of the class, for `stock`.")
def main(names: tuple[str, ...], submissions: int) -> None:
    """Run the named benchmarks, or all of them, and print Markdown tables. Use an otherwise idle machine."""
    # pip byte-compiles what it installs, but not an editable install.
    for package in (KIT, *PRIVATE_PACKAGES):
        compileall.compile_dir(package_folder(package), quiet=1)
    print(f"{cores()} cores, {platform.machine()}, Python {platform.python_version()}, load {os.getloadavg()[0]:.1f}")
    for name in names or NAMES:
        with tempfile.TemporaryDirectory() as folder:
            tables = {
                "stock": grading.against_stock(Path(folder), submissions),
                "scale": grading.scaling(Path(folder)),
                "start": grading.start_up(Path(folder)),
                "marking": marking.next_answer(Path(folder)),
                "notebooks": notebooks.run_times(Path(folder)),
                "explorers": explorers.redraw_times(),
                "hints": hints.table(),
            }
            print()
            for index, row in enumerate(tables[name]):
                print("|", " | ".join(row), "|", flush=True)
                if index == 0:
                    print("|---" * len(row) + "|")


main()
