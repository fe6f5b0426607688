"""Reads the text of a libGDX .p file: for each emitter a name, then sections of `key: value`."""

import re

from msgspec import Struct, field

from fxreel.effects import limits
from fxreel.effects.files.document import Document
from fxreel.effects.importers.translation import no_effect, number

_HEADING = re.compile(r"-\s*([a-zA-Z][a-zA-Z ]*?)\s*-")
_NEWER_NAMES = {"scale": "x scale", "image path": "image paths"}


class Section(Struct):
    document: Document
    name: str
    line: int
    values: dict[str, tuple[str, int]] = field(default_factory=dict)
    paths: list[str] = field(default_factory=list)
    written: dict[str, str] = field(default_factory=dict)  # in the file's own letter case

    def word(self, key: str, absent: str = "") -> str:
        return self.values.get(key.lower(), (absent, 0))[0].lower()

    def number(self, key: str, absent: float | None = None) -> float:
        if key.lower() not in self.values:
            if absent is None:
                message = (
                    f'"{self.name}" has no {key}; the file is cut short or damaged: save it again'
                )
                raise self.document.fatal(self.line, message)
            return absent
        text, line = self.values[key.lower()]
        return number(self.document, line, key, text)

    def numbers(self, key: str) -> list[float]:
        count = self.number(f"{key}Count")
        if not 1 <= count <= 1000:
            raise self.document.fatal(self.line, f'"{self.name}": {key}Count must be 1 to 1000')
        return [self.number(f"{key}{index}") for index in range(int(count))]

    @property
    def is_active(self) -> bool:
        return bool(self.values and self.number("active", 1))


class Source(Struct):
    """One emitter."""

    name: str
    line: int
    sections: dict[str, Section]


def parse(text: str, document: Document) -> list[Source]:
    lines = [(n, line.strip()) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    if len(lines) > limits.NODES:
        raise document.fatal(0, f"has more lines than the limit of {limits.NODES:,}; use fewer")
    headings = [_HEADING.fullmatch(line) if len(line) < 60 else None for _, line in lines]
    names = [" ".join(found[1].lower().split()) if found else "" for found in headings]
    if "delay" not in names:
        raise no_effect(document.origin, 'it has no "- Delay -" section')
    sources: list[Source] = []
    section = None
    for index, ((number_, line), name) in enumerate(zip(lines, names, strict=True)):
        # An emitter's name is the line right above its first section. It may be blank.
        if names[index + 1 : index + 2] == ["delay"] and lines[index + 1][0] == number_ + 1:
            continue
        if name == "delay":
            has_name = index > 0 and lines[index - 1][0] == number_ - 1
            sources.append(Source(lines[index - 1][1] if has_name else "", number_, {}))
        if name and sources:
            section = sources[-1].sections[_NEWER_NAMES.get(name, name)] = Section(
                document, name, number_
            )
        elif section is not None and section.name.startswith("image path"):
            if section.paths and lines[index - 1][0] < number_ - 1:  # a blank line ends the list
                raise document.fatal(
                    number_, "an emitter begins and is cut short; save the file again"
                )
            section.paths.append(line)
        elif section is not None and ":" in line:
            key, _, value = line.partition(":")
            section.values[key.strip().lower()] = value.strip(), number_
            section.written[key.strip()] = value.strip()
        elif section is not None:
            raise document.fatal(number_, f'expected "key: value", found "{line[:40]}"; correct it')
    return sources
