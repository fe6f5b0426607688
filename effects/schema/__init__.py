"""What an effect file may say. Docstrings and field descriptions are the reference manual."""

# A form must exist before any field uses it.
from fxreel.effects.values import expressions  # noqa: F401, I001
from fxreel.effects.schema import audio  # noqa: F401
