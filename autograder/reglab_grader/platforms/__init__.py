"""One file for each platform: its download, its roster, its upload and its feedback names.

A file here that defines a `Platform` is found without being listed anywhere. All are loaded for `--help`, so they
import nothing heavy.
"""

import importlib
import pkgutil
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reglab_grader.platforms._base import Platform


@cache
def platforms() -> "list[Platform]":
    from reglab_grader.platforms._base import Platform

    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return sorted((kind() for kind in Platform.__subclasses__()), key=lambda platform: -platform.precedence)


def platform_of(key: str) -> "Platform":
    """The platform that gave a student's key, or else the one that stands for none."""
    kind = key.partition(":")[0]
    return next((platform for platform in platforms() if platform.key == kind), platforms()[-1])


def offering(method: str) -> "dict[str, Platform]":
    """The platforms that have this method of their own, by the name under which a command takes them."""
    return {platform.name.lower(): platform for platform in platforms() if method in vars(type(platform))}
