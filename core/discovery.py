"""Imports the modules of a package, so that whatever they define registers itself."""

import pkgutil
from functools import cache
from importlib import import_module


@cache
def import_modules(package: str, with_subpackages: bool = False) -> None:
    for module in pkgutil.iter_modules(import_module(package).__path__):
        if not module.ispkg:
            import_module(f"{package}.{module.name}")
        elif with_subpackages:
            import_modules(f"{package}.{module.name}", with_subpackages)
