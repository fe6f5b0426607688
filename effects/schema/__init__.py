"""What an effect file may say. Docstrings and field descriptions are the reference manual."""

from fxreel.effects.schema import audio  # noqa: F401 (a form must exist before any field uses it)
