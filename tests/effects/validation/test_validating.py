import copy
import pickle
from typing import Annotated, Literal

import pytest

from fxreel.effects.validation.describing import json_schema_of
from fxreel.effects.validation.fields import Field, limited
from fxreel.effects.validation.model import model_validator
from fxreel.effects.validation.problems import SchemaError, ValidationError
from fxreel.effects.validation.validating import validate
from fxreel.effects.values.sections import Section


class Span(Section):
    """Two ends."""

    start: float = Field(alias="from", description="The first.")
    to: Annotated[int, limited(ge=0, le=9)] = 9
    tags: dict[str, bool] = Field({})
    _note: str = ""

    @model_validator(mode="after")
    def _ordered(self):
        if self.start > self.to:
            raise SchemaError("is after its end", "from")
        return self


class NamedSpan(Span):
    name: Literal["up", "down"] | None = None


def problems(kind, raw):
    with pytest.raises(ValidationError) as caught:
        validate(kind, raw)
    return {each.path: each.message for each in caught.value.problems}


# What 0.2.0 took in a file stays valid.
@pytest.mark.parametrize(
    ("kind", "value", "spellings"),
    [
        (float, 1000.0, [1000, "1000", " 1e3 ", "1_000", "+1000."]),
        (int, 3, [3.0, "3", " 3 ", "+3", "3.00"]),
        (bool, True, [1, 1.0, "1", "True", "YES", "on", "y", "t"]),
        (bool, False, [0, 0.0, "0", "false", "No", "OFF", "n", "f"]),
        (str, "7", [7]),
        (str, "1.5", [1.5]),
        (tuple[int, ...], (0, 1), [[0, "1"], range(2)]),
        (dict[str, int], {"1": 2}, [{1: 2.0}]),
    ],
)
def test_a_value_may_be_spelled_in_several_ways(kind, value, spellings):
    for raw in spellings:
        assert repr(validate(kind, raw)) == repr(value)


@pytest.mark.parametrize(
    ("kind", "raw", "message"),
    [
        (float, "fast", 'must be a number, not "fast"'),
        (float, 10**400, "must be a number"),
        (float, "inf", "must be a finite number"),
        (int, 2.5, "must be a whole number, not 2.5"),
        (int, "2.5", "must be a whole number"),
        (int, float("nan"), "must be a finite number"),
        (bool, 2, "must be true or false, not 2"),
        (bool, [], "must be true or false, not a list"),
        (str, True, "must be text, not true"),
        (str, "\ud800", "is not Unicode"),
        (tuple[int, ...], "12", "must be a list"),
        (tuple[int, int], [1, 2, 3], "takes at most 2"),
        (Annotated[tuple[int, ...], limited(min_length=3)], [1], "needs at least 3"),
        (Annotated[tuple[int, ...], limited(max_length=1)], ["not", "read"], "takes at most 1"),
        (Annotated[float, limited(gt=0)], 0, "must be above 0, not 0"),
        (Annotated[float, limited(lt=1)], 1, "must be below 1, not 1"),
        (dict[str, int], [1], "must be a mapping of names"),
        (Span, 1, "must be a mapping of keys"),
    ],
)
def test_a_wrong_value_is_named(kind, raw, message):
    assert message in problems(kind, raw)[()]


def test_all_problems_come_at_once_each_with_its_path():
    raw = [
        {"to": 10, "tags": {"a": "?"}, "nmae": 1},
        {"from": 5, "to": 4},
        {"from": 0, "name": "upp"},
    ]
    assert problems(tuple[NamedSpan, ...], raw) == {
        (0, "from"): "is missing; add it",
        (0, "to"): "must be at most 9 (the limit), not 10",
        (0, "tags", "a"): 'must be true or false, not "?"',
        (0, "nmae"): 'unknown key; did you mean "name"?',
        (1, "from"): "is after its end",
        (2, "name"): '"upp" is not allowed; did you mean "up"?',
    }


def test_a_model_is_a_frozen_value():
    span, twin = (Span.model_validate({"from": 1}) for _ in range(2))
    assert span == twin == pickle.loads(pickle.dumps(span)) == copy.deepcopy(span)
    assert span.tags is not twin.tags
    assert span != NamedSpan.model_validate({"from": 1})
    changed = span.model_copy(update={"to": 2})
    assert (span.to, span.model_fields_set) == (9, {"start"})
    assert (changed.to, changed.model_fields_set) == (2, {"start", "to"})
    with pytest.raises(AttributeError, match="frozen"):
        span.to = 2
    twin._note = "private"
    assert span != twin == twin.model_copy()


def test_the_json_schema_says_what_the_types_do():
    assert json_schema_of(Span) == {
        "title": "Span",
        "description": "Two ends.",
        "type": "object",
        "properties": {
            "from": {"title": "From", "type": "number", "description": "The first."},
            "to": {"title": "To", "type": "integer", "minimum": 0, "maximum": 9, "default": 9},
            "tags": {
                "title": "Tags",
                "type": "object",
                "additionalProperties": {"type": "boolean"},
                "default": {},
            },
        },
        "additionalProperties": False,
        "required": ["from"],
        "$defs": {},
    }
