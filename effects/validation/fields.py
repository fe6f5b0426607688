"""A model's fields, and the marks that may stand in an `Annotated` type."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal, get_args, get_origin

from msgspec import Struct

REQUIRED: Any = ...  # which, unlike an object of our own, is itself again after pickling
JsonSchema = dict[str, Any]


class Limits(Struct, frozen=True, eq=False):
    """Of a number: `ge`, `gt`, `le` and `lt`. Of a list: `min_length` and `max_length`."""

    keywords: dict[str, float]


def limited(**keywords: float) -> Limits:
    return Limits(keywords)


class BeforeValidator(Struct, frozen=True, eq=False):
    function: Callable[[Any], Any]
    json_schema_input_type: Any = None  # what may be written, if that is not the annotated type


class AfterValidator(Struct, frozen=True, eq=False):
    function: Callable[..., Any]
    with_info: bool = False


class PlainValidator(Struct, frozen=True, eq=False):
    """Takes the place of the annotated type's own checks."""

    function: Callable[..., Any]
    with_info: bool = False


class WithJsonSchema(Struct, frozen=True, eq=False):
    schema: JsonSchema


class OneOf(Struct, frozen=True, eq=False):
    """Annotates a field that may be written in several ways.

    `pick` looks at the raw value and names the one type to check it against, so an error is
    about what the author meant rather than every alternative.
    """

    pick: Callable[[Any], Any]
    options: Callable[[], Sequence[Any]]
    # Of a value: whether it is found once at each birth, for each particle as it lives, over the
    # life of something else, or for the effect.
    per: Literal["birth", "particle", "life", "effect"] | None = None


def split_annotated(annotation: Any) -> tuple[Any, tuple[Any, ...]]:
    """Return a type without its marks, and those."""
    if get_origin(annotation) is not Annotated:
        return annotation, ()
    bare, *marks = get_args(annotation)
    return bare, tuple(marks)


class FieldInfo(Struct, frozen=True, eq=False):
    default: Any = REQUIRED
    description: str | None = None
    alias: str | None = None  # its key in a file, if that is not its name
    examples: list[Any] | None = None
    json_schema_extra: JsonSchema | Callable[[JsonSchema], None] | None = None
    validate_default: bool = False
    type: Any = Any  # with its marks; the model sets it

    @property
    def annotation(self) -> Any:
        return split_annotated(self.type)[0]

    @property
    def metadata(self) -> tuple[Any, ...]:
        return split_annotated(self.type)[1]


Field: Callable[..., Any] = FieldInfo  # so that it may stand as the default of any type
