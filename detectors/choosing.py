"""Several methods asked for at once, with one set of options between them."""

from collections.abc import Mapping, Sequence
from typing import Any

from detectors.methods import METHODS, method_class
from whowrote.errors import Refusal
from whowrote.options import build, describe


def values_by_method(names: Sequence[str], values: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Each method's own options, checked before any runs. No names means the default method."""
    asked = {name: method_class(name).options_class for name in names or [next(iter(METHODS))]}
    known = {option.name for name in METHODS for option in describe(method_class(name).options_class)}
    given = {name: values[name] for name in known if values.get(name) not in (None, "", "none")}
    taken = {name: {option.name for option in describe(cls)} for name, cls in asked.items()}

    if idle := given.keys() - set().union(*taken.values()):
        raise Refusal(f"The option “{min(idle).replace('_', ' ')}” does not apply to {' or '.join(asked)}.")
    for cls in asked.values():
        build(cls, given)

    # A pair's pass serves the methods that need its first model alone, but not the other way round.
    order = sorted(asked, key=lambda name: "second_model" not in taken[name])
    return {name: {key: given[key] for key in given.keys() & taken[name]} for name in order}
