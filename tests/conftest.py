import sys

import pytest
from hypothesis import HealthCheck, settings

from fxreel.core import cache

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
    if not config.getoption("thorough"):
        items[:] = [item for item in items if not item.get_closest_marker("thorough")]


@pytest.fixture(scope="session")
def kernels_folder():
    """Tests share their compiled kernels, with each other and with earlier runs."""
    (folder := cache.folder("kernels")).mkdir(parents=True, exist_ok=True)
    return folder


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, tmp_path_factory, monkeypatch, request, kernels_folder):
    own = kernels_folder.parent  # where links need a privilege
    if sys.platform != "win32":
        (own := tmp_path_factory.mktemp("cache")).joinpath("kernels").symlink_to(kernels_folder)
    monkeypatch.setenv("FXREEL_CACHE", str(own))
    checked = {"compiler", "fluids", "collision", "forces", "reading"}
    if checked & {*request.path.parts} or (
        request.config.getoption("thorough") and "headless_gl" in request.path.parts
    ):
        monkeypatch.setenv("FXREEL_CHECK_BOUNDS", "1")
    monkeypatch.chdir(tmp_path)
