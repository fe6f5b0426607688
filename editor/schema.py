"""Reads the JSON Schema into fields, so that a new key needs no editor code."""

import math
from collections.abc import Iterator
from functools import cache
from typing import Any

from msgspec.structs import replace

from fxreel.editor import fields as f
from fxreel.effects.schema.effect import Effect
from fxreel.effects.validation.describing import json_schema_of
from fxreel.effects.values.sections import KEYS_OVER

Node = dict[str, Any]


def _number(node: Node) -> f.Number:
    low = node.get("minimum", node.get("exclusiveMinimum", -math.inf) + 0.001)
    return f.Number(low, node.get("maximum", math.inf), node["type"] == "integer")


class _Reader:
    def __init__(self, definitions: dict[str, Node]) -> None:
        self._definitions = definitions
        self._defined = cache(lambda name: self._object(definitions[name]))

    def _uniform(self) -> f.Field:
        """Only its shader knows its type. It takes what a colour, a number or a vector may."""
        like = ("ScreenSprite", "color"), ("ScreenSprite", "angle"), ("Carrier", "position")
        known = ((name, key) for name, key in like if name in self._definitions)
        fields = (self.field(self._definitions[name]["properties"][key]) for name, key in known)
        forms = {
            (kind.label, getattr(kind, "item", None)): kind for e in fields for kind in e.kinds[1:]
        }
        return f.Field((*f.ANYTHING.kinds, *forms.values()))

    def field(self, node: Node) -> f.Field:
        kinds = list(self._kinds(node, node.get("x-names", "")))
        if any(isinstance(kind, f.Curve) for kind in kinds):  # it stands for the bare list too
            kinds = [kind for kind in kinds if not isinstance(kind, f.Items)]
        if isinstance(kinds[0], f.Group):  # a word beside a section is only short for it
            kinds = [kind for kind in kinds if not isinstance(kind, f.Words)]
        if len(kinds) > 1 and isinstance(kinds[0], f.Number) and isinstance(kinds[1], f.Vector):
            kinds[:2] = [replace(kinds[1], allows_scalar=True)]
        example = node.get("examples", [None])[0]
        facts = node.get("description", ""), node.get("default"), example
        return f.Field(tuple(kinds), *facts, axis=node.get(KEYS_OVER, ""))

    def _kinds(self, node: Node, names: str) -> Iterator[f.Kind]:
        if "$ref" in node:
            yield self._defined(node["$ref"].rpartition("/")[2])
        elif node.get("title") == "color":
            yield f.Color()
        elif "anyOf" in node:
            for option in node["anyOf"]:
                yield from self._kinds(option, names)
        elif "enum" in node or "const" in node:
            yield f.Words(tuple(node.get("enum") or [node["const"]]))
        elif node["type"] in ("number", "integer"):
            yield _number(node)
        elif node["type"] == "boolean":
            yield f.Switch()
        elif node["type"] == "string":
            title = node.get("title", "")  # those made from keys have capitals
            yield f.Text(names or title * title.islower(), tuple(node.get("examples", ())))
        elif node["type"] == "array":
            yield self._array(node)
        elif node["type"] == "object":
            each = node["additionalProperties"]
            untyped = self._uniform() if KEYS_OVER in node else f.ANYTHING
            yield f.Named(untyped if each is True else self.field(each))

    def _array(self, node: Node) -> f.Kind:
        items = node.get("prefixItems") or [node["items"]]
        least, most = node.get("minItems", 0), node.get("maxItems", math.inf)
        if least == most and all(item.get("type") in ("number", "integer") for item in items):
            numbers = [*map(_number, items)]
            return f.Vector(min(numbers, key=lambda number: number.low), least)
        return f.Items(self.field(items[0]), least, most)

    def _object(self, node: Node) -> f.Kind:
        keys = dict(node["properties"])
        if "keys" in keys:
            value = keys["keys"]["items"]["anyOf"][0]["prefixItems"][1]
            item = self.field(value).kinds[0]
            assert isinstance(item, f.Number | f.Vector | f.Color)
            return f.Curve(item, self.field(keys["ease"]))
        tag = keys.pop("type", {}).get("const")
        clashes = [
            {key, other}
            for key, rule in node.get("dependentSchemas", {}).items()
            for other in rule["properties"]
        ]
        fields = {
            key: replace(
                self.field(each),
                is_required=key in node.get("required", ()),
                excludes=frozenset(k for pair in clashes if key in pair for k in pair - {key}),
            )
            for key, each in keys.items()
        }
        description = " ".join(node.get("description", "").split())
        return f.Group(fields, description, tag, node.get("examples", [{}])[0])


def read_schema(schema: Node) -> f.Field:
    reader = _Reader(schema.get("$defs", {}) | {"": schema})
    return reader.field({"$ref": "#/"})


@cache
def effect_field() -> f.Field:
    return read_schema(json_schema_of(Effect))
