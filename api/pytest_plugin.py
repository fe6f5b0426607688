"""The `fxreel_check` fixture. pytest loads this at every start, so it imports nothing heavy."""

from __future__ import annotations  # a pytest before 7 has no `Parser`

import os
from collections.abc import Callable
from typing import Any

import pytest

import fxreel


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("fxreel").addoption(
        "--fxreel-update", action="store_true", help="Store fxreel's golden frames where they fail."
    )


@pytest.fixture
def fxreel_check(request: pytest.FixtureRequest) -> Callable[..., list[fxreel.JobResult]]:
    """Check an effect file, a folder of them or a preset against `golden/` beside the test file.

    Paths start at the test file's folder. It takes the options of `fxreel.check`.
    """
    here = request.path.parent

    def check(
        effect: str | os.PathLike[str], golden: str | os.PathLike[str] = "golden", **options: Any
    ) -> list[fxreel.JobResult]:
        __tracebackhide__ = True
        from fxreel.catalog import preset_names

        is_preset = str(effect).lower() in preset_names() and not (here / effect).exists()
        source = effect if is_preset else here / effect
        options = {"update": request.config.getoption("--fxreel-update"), "jobs": 1} | options
        results = fxreel.check([source], here / golden, **options)
        if failures := [f"{each.name}: {each.message}" for each in results if each.exit_code]:
            if any(each.status == "different" for each in results):
                failures.append("If the change is meant, run pytest --fxreel-update.")
            pytest.fail("\n".join(failures).replace(" --update", " --fxreel-update"), False)
        return results

    return check
