import os
import sys

import pytest
from hypothesis import HealthCheck, settings

from fxreel.core import cache

WINDOWS = sys.platform == "win32"
collect_ignore = ["cli/test_faults.py"] * WINDOWS  # it sets resource limits, and sends signals

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=30,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="also run the slow sweeps")


def pytest_collection_modifyitems(config, items):
    for item in (each for each in items if WINDOWS and each.get_closest_marker("posix")):
        item.add_marker(pytest.mark.skip(reason="needs POSIX, EGL or a cache of its own"))
    if not config.getoption("thorough"):
        items[:] = [item for item in items if not item.get_closest_marker("thorough")]


@pytest.fixture(scope="session")
def kernels_folder():
    """Tests share their compiled kernels, with each other and with earlier runs."""
    (folder := cache.folder("kernels")).mkdir(parents=True, exist_ok=True)
    return folder


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, tmp_path_factory, monkeypatch, request, kernels_folder):
    if WINDOWS:
        own = kernels_folder.parent
        monkeypatch.setattr(os, "symlink", lambda *_, **__: pytest.skip("links need a privilege"))
        monkeypatch.delattr("_winapi.CopyFile2", raising=False)  # which Wine lacks
    else:
        (own := tmp_path_factory.mktemp("cache")).joinpath("kernels").symlink_to(kernels_folder)
    monkeypatch.setenv("FXREEL_CACHE", str(own))
    checked = {"compiler", "fluids", "collision", "forces", "reading"}
    if checked & {*request.path.parts} or (
        request.config.getoption("thorough") and "headless_gl" in request.path.parts
    ):
        monkeypatch.setenv("FXREEL_CHECK_BOUNDS", "1")
    monkeypatch.chdir(tmp_path)
