"""This environment's packages, lent to the installs under test so that none has to fetch them again."""

import os
import shutil
from importlib import metadata

from packaging.requirements import Requirement


def lend(requirements, folder):
    """Fill `folder` with what these requirements bring and nothing else. Gives the settings that show it to pip."""
    pending, seen = [(Requirement(text), "") for text in requirements], set()
    while pending:
        need, extra = pending.pop()
        if need.marker and not need.marker.evaluate({"extra": extra}):
            continue
        package = metadata.distribution(need.name)
        for extra in {"", *need.extras}:
            if (package.name, extra) not in seen:
                seen.add((package.name, extra))
                pending += [(Requirement(text), extra) for text in package.requires or []]
    for package in map(metadata.distribution, {name for name, _ in seen}):
        for top in {line.partition("/")[0].partition(",")[0] for line in package.read_text("RECORD").splitlines()}:
            source = package.locate_file(top)
            if top not in ("..", "__pycache__") and not (folder / top).exists():
                folder.mkdir(exist_ok=True)
                shutil.copytree(source, folder / top, copy_function=_link) if source.is_dir() else _link(
                    source, folder / top
                )
    return {"PYTHONPATH": str(folder)}


def _link(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def needs_of(wheel, extra=""):
    (package,) = metadata.distributions(path=[str(wheel)])
    needs = map(Requirement, package.requires)
    return [str(need).partition(";")[0] for need in needs if not need.marker or need.marker.evaluate({"extra": extra})]
