"""Starling's .pex: Particle Designer's settings as XML attributes."""

from pathlib import Path

from fxreel.effects.files.document import Document
from fxreel.effects.importers import OwnValues
from fxreel.effects.importers.designer.settings import Settings
from fxreel.effects.importers.designer.xml import parse_xml


def _settings(data: bytes, path: Path) -> Settings:
    settings = Settings(document := Document(str(path)))
    for element in parse_xml(data, document).children:
        for attribute, value in element.attributes.items():
            settings.add(element.name + attribute.removeprefix("value"), value, element.line)
    return settings


def translate(data: bytes, path: Path) -> Document:
    return _settings(data, path).translated(path, is_starling=True)


def own_values(data: bytes, path: Path) -> OwnValues:
    return _settings(data, path).own_values()
