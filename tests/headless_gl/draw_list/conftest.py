import pytest

from fxreel.headless_gl.renderer.choice import Backends


@pytest.fixture(autouse=True, params=["gl", "splat"])
def rasterizer(request, monkeypatch):
    """Every test of pixels runs on both back ends. This one draws where an effect names none."""
    real = Backends.__init__

    def choosing(backends, effect, *others):
        if effect.output.rasterizer == "auto":
            output = effect.output.model_copy(update={"rasterizer": request.param})
            effect = effect.model_copy(update={"output": output})
        real(backends, effect, *others)

    monkeypatch.setattr(Backends, "__init__", choosing)
    return request.param
