"""Options as one dataclass, from which the admin form and the command line both come."""

import dataclasses
import re
from collections.abc import Iterator, Mapping
from pathlib import PureWindowsPath
from typing import Any, Literal, NewType, TypeVar, get_args, get_origin, get_type_hints

from whowrote.errors import Refusal

T = TypeVar("T")

ModelName = NewType("ModelName", str)
"""Only the command line, which is the operator's, may name a model by its folder."""


def is_model_name(name: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.:@+-]*(/\w[\w.:@+-]*)*", name)) and not PureWindowsPath(name).drive


def option(
    default: Any = dataclasses.MISSING,
    *,
    help: str,
    label: str = "",
    least: float | None = None,
    most: float | None = None,
    main: bool = False,
) -> Any:
    """A dataclass field. Forms show the `main` ones and fold the rest away."""
    about = {"help": help, "label": label, "least": least, "most": most, "main": main}
    return dataclasses.field(default=default, metadata=about)


@dataclasses.dataclass(frozen=True)
class Option:
    name: str
    type: Any
    many: bool
    choices: tuple[str, ...]
    required: bool
    default: Any
    help: str
    label: str
    least: float | None
    most: float | None
    main: bool


def describe(options_class: Any) -> Iterator[Option]:
    hints = get_type_hints(options_class)
    for field in dataclasses.fields(options_class):
        hint = hints[field.name]
        choices = get_args(hint) if get_origin(hint) is Literal else ()
        kind = str if choices else (get_args(hint) or (hint,))[0]
        required = field.default is dataclasses.MISSING
        default = None if required else field.default
        yield Option(field.name, kind, get_origin(hint) is tuple, choices, required, default, **field.metadata)


def build(options_class: type[T], values: Mapping[str, Any]) -> T:
    """Checked options from the values that the class knows. An empty value means the preset's, or the default."""
    preset = getattr(options_class, "presets", {}).get(values.get("preset"), {})
    given: dict[str, Any] = {}
    for known in describe(options_class):
        value = values.get(known.name)
        words = known.label.lower() or known.name.replace("_", " ")
        if value in (None, "", [], ()):
            if known.required:
                raise Refusal(f"The {words} is needed.")
            given |= {known.name: preset[known.name]} if known.name in preset else {}
            continue
        for each in value if known.many else [value]:
            if known.choices and each not in known.choices:
                raise Refusal(f"The {words} must be one of {', '.join(known.choices)}, not {each}.")
            if known.least is not None and not each >= known.least:
                raise Refusal(f"The {words} must be at least {known.least}, not {each}.")
            if known.most is not None and not each <= known.most:
                raise Refusal(f"The {words} must be at most {known.most}, not {each}.")
        given[known.name] = tuple(dict.fromkeys(value)) if known.many else value
    return options_class(**given)


def merged(*options_classes: type) -> list[Option]:
    """The options of several classes. A shared one has every choice, and no default unless all agree."""
    found: dict[str, Option] = {}
    for known in (each for cls in options_classes for each in describe(cls)):
        first = found.setdefault(known.name, known)
        found[known.name] = dataclasses.replace(
            first,
            choices=tuple(dict.fromkeys(first.choices + known.choices)),
            default=first.default if first.default == known.default else None,
        )
    return list(found.values())
