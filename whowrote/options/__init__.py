"""Options as one dataclass. pydantic checks it, and the admin's form, the API and the command line all come from it."""

import dataclasses
import re
from collections.abc import Mapping
from functools import cache
from pathlib import PureWindowsPath
from typing import Annotated, Any, Literal, NewType, TypeVar, cast, get_args, get_origin, get_type_hints

from pydantic import ConfigDict, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from whowrote.errors import Refusal

T = TypeVar("T")

ModelName = NewType("ModelName", str)
"""Only the command line, which is the operator's, may name a model by its folder."""

EMPTY: tuple[Any, ...] = (None, "", [], ())
COMPLAINTS = {
    "missing": "The {words} is needed.",
    "unexpected_keyword_argument": "There is no setting “{words}”.",
    "greater_than_equal": "The {words} must be at least {ge}, not {given}.",
    "less_than_equal": "The {words} must be at most {le}, not {given}.",
    "literal_error": "The {words} must be {expected}, not {given}.",
}


class Closed:
    """A dataclass of this kind refuses a key that it does not know."""

    __pydantic_config__ = ConfigDict(extra="forbid", allow_inf_nan=False)


def is_model_name(name: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.:@+-]*(/\w[\w.:@+-]*)*", name)) and not PureWindowsPath(name).drive


def option(
    default: Any = dataclasses.MISSING,
    *,
    help: str = "",
    label: str = "",
    least: float | None = None,
    most: float | None = None,
    longest: int | None = None,
    main: bool = False,
    lines: int = 0,
    wordings: Mapping[str, str] | None = None,
) -> Any:
    """A dataclass field. Forms show the `main` ones and fold the rest away.

    With `lines`, a form gives it a box of that height. `wordings` says how its choices read.
    """
    limits = {"ge": least, "le": most, "max_length": longest}
    looks = {"help": help, "label": label, "main": main, "lines": lines, "wordings": wordings or {}}
    given_limits = {name: limit for name, limit in limits.items() if limit is not None}
    return dataclasses.field(default=default, metadata=given_limits | {"looks": looks})


@dataclasses.dataclass(frozen=True)
class Option:
    name: str
    type: Any
    """Of the value, or of each of them if there are `many`."""
    many: bool
    nullable: bool
    choices: Mapping[str, str]
    required: bool
    default: Any
    least: float | None
    most: float | None
    longest: int | None
    help: str
    label: str
    main: bool
    lines: int

    @property
    def words(self) -> str:
        return self.label.lower() or self.name.replace("_", " ")

    @property
    def is_nested(self) -> bool:
        return dataclasses.is_dataclass(self.type)


def describe(options_class: Any) -> list[Option]:
    """The fields that were made with `option`."""
    return _described(options_class)


def merged(*options_classes: type) -> list[Option]:
    """The options of several classes. A shared one has every choice, and no default unless all agree."""
    found: dict[str, Option] = {}
    for options_class in options_classes:
        for known in describe(options_class):
            first = found.setdefault(known.name, known)
            default = first.default if first.default == known.default else None
            found[known.name] = dataclasses.replace(first, choices={**first.choices, **known.choices}, default=default)
    return list(found.values())


def build(options_class: type[T], values: Mapping[str, Any]) -> T:
    """From those of a form's or a command's values that the class knows. Empty means the preset's, or the default."""
    preset = getattr(options_class, "presets", {}).get(values.get("preset"), {})
    given = {}
    for known in describe(options_class):
        value = values.get(known.name, "")
        if value not in EMPTY:
            given[known.name] = tuple(dict.fromkeys(value)) if known.many and not known.lines else value
        elif known.name in preset:
            given[known.name] = preset[known.name]
    return parse(options_class, given)


def parse(kind: type[T], plain: Any) -> T:
    """From what JSON holds, however deeply nested."""
    try:
        return _adapter(cast(type, kind)).validate_python(plain)
    except ValidationError as error:
        raise Refusal(" ".join(_complaint(kind, problem) for problem in error.errors()[:5])) from None


def as_plain(value: Any) -> Any:
    """What `parse` takes."""
    return _adapter(cast(type, type(value))).dump_python(value, mode="json")


@cache
def _described(options_class: Any) -> list[Option]:
    hints = get_type_hints(options_class, include_extras=True)
    return [_option(field, hints[field.name]) for field in dataclasses.fields(options_class) if field.metadata]


@cache
def _adapter(kind: Any) -> TypeAdapter:
    return TypeAdapter(kind)


def _option(field: dataclasses.Field, hint: Any) -> Option:
    limits, looks = dict(field.metadata), dict(field.metadata["looks"])
    many, nullable = get_origin(hint) is tuple, type(None) in get_args(hint)
    kind = get_args(hint)[0] if many or nullable else hint
    if get_origin(kind) is Annotated:
        kind, bounds = get_args(kind)
        limits |= dataclasses.asdict(bounds)

    choices = looks.pop("wordings")
    if get_origin(kind) is Literal:
        choices = {choice: choices.get(choice, choice.replace("-", " ")) for choice in get_args(kind)}
        kind = str
    required = field.default is dataclasses.MISSING
    return Option(
        name=field.name,
        type=kind,
        many=many,
        nullable=nullable,
        choices=choices,
        required=required,
        default=None if required else field.default,
        least=limits.get("ge"),
        most=limits.get("le"),
        longest=limits.get("max_length"),
        **looks,
    )


def _complaint(kind: Any, problem: ErrorDetails) -> str:
    path = [str(step) for step in problem["loc"] if isinstance(step, str)]
    own = {known.name: known.words for known in describe(kind)} if dataclasses.is_dataclass(kind) else {}
    words = own.get(path[0], path[0]) if len(path) == 1 else ".".join(map(str, problem["loc"])) or "value"
    shape = COMPLAINTS.get(problem["type"], "The {words} is not valid: {message}.")
    return shape.format(words=words, given=str(problem["input"])[:60], message=problem["msg"], **problem.get("ctx", {}))
