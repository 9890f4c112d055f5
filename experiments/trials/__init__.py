"""Trial types. A new one is a file here and an entry in TRIAL_TYPES. No other module asks which type it has."""

from collections.abc import Collection

from experiments.trials.interface import TrialType
from experiments.trials.pair import Pair
from experiments.trials.single import Single
from whowrote.errors import Refusal

TRIAL_TYPES: dict[str, TrialType] = {each.name: each for each in (Single(), Pair())}
DEFAULT_TRIAL_TYPE = next(iter(TRIAL_TYPES))


def trial_type_named(name: str) -> TrialType:
    if name not in TRIAL_TYPES:
        raise Refusal(f"There is no trial type “{name}”. There are: {', '.join(TRIAL_TYPES)}.")
    return TRIAL_TYPES[name]


def article_columns() -> list[str]:
    """Of every type."""
    return list(dict.fromkeys(name for each in TRIAL_TYPES.values() for name in each.article_columns))


def trial_type_for(columns: Collection[str], preferred: TrialType) -> TrialType:
    """The type of a file of answers that fills these article columns."""
    fitting = (each for each in (preferred, *TRIAL_TYPES.values()) if set(each.article_columns) == set(columns))
    return next(fitting, preferred)
