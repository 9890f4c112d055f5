"""Background answers made safe to publish."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from experiments.questions import Spec

FEWEST_ALIKE = 5
MASKED = "masked"
AGE_BANDS = (18, 25, 35, 45, 55, 65)


def age_band(age: Any) -> Any:
    """An imported age may be a band already. “18 to 24”, since Excel reads some ranges with a hyphen as dates."""
    if isinstance(age, str):
        return age
    for low, high in zip((0, *AGE_BANDS), AGE_BANDS, strict=False):
        if math.floor(age) < high:
            return f"{low} to {high - 1}"
    return f"{AGE_BANDS[-1]} or more"


def anonymise(people: Mapping[int, Mapping[str, Any]], questions: Sequence[Spec]) -> dict[int, dict[str, Any]]:
    """Without free text, with ages in bands, and with rare combinations of identifying answers masked."""
    kept = [question.name for question in questions if question.kind != "text"]
    identifying = [question.name for question in questions if question.identifying and question.name in kept]
    safe = {pk: {name: answers[name] for name in kept if name in answers} for pk, answers in people.items()}
    for answers in safe.values():
        if "age" in answers:
            answers["age"] = age_band(answers["age"])
    # One question after another is masked, last first, for those who are still too few alike.
    rare = [answers for answers in safe.values() if answers.keys() & set(identifying)]
    for name in reversed(identifying):
        combinations = [tuple(map(answers.get, identifying)) for answers in rare]
        alike = Counter(combinations)
        rare = [answers for answers, own in zip(rare, combinations, strict=True) if alike[own] < FEWEST_ALIKE]
        for answers in rare:
            answers[name] = MASKED
    return safe
