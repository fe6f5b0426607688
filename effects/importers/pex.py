"""Starling's .pex: Particle Designer's settings as XML attributes."""

from pathlib import Path

from fxreel.effects.document import Document
from fxreel.effects.importers.designer import Settings, effect_of
from fxreel.effects.importers.xml import parse_xml


def translate(data: bytes, path: Path) -> Document:
    settings = Settings(document := Document(str(path)))
    for element in parse_xml(data, document).children:
        for attribute, value in element.attributes.items():
            settings.add(element.name + attribute.removeprefix("value"), value, element.line)
    document.data = effect_of(settings, path, is_starling=True)
    return document
