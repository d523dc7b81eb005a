"""Finding the families: a module in this folder that defines one is enough."""

import importlib
import pkgutil
from functools import cache
from pathlib import Path

from .base import Family


@cache
def all_families() -> dict[str, type[Family]]:
    """Every family of the package by class name, in alphabetical order."""
    found = {}
    for entry in pkgutil.iter_modules([str(Path(__file__).parent)]):
        module = importlib.import_module(f"{__package__}.{entry.name}")
        for name, member in vars(module).items():
            is_family = isinstance(member, type) and issubclass(member, Family)
            if is_family and not name.startswith("_") and member().declared_measures():
                found[name] = member
    return dict(sorted(found.items()))


def single_recording_families() -> dict[str, type[Family]]:
    """The families that take one column of recordings."""
    return {name: family for name, family in all_families().items() if len(family.ROLES) == 1}
