"""Background answers made safe to publish."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from experiments.design.questions import Question

FEWEST_ALIKE = 5
MASKED = "masked"
AGE_BANDS = (18, 25, 35, 45, 55, 65)

Answers = Mapping[str, Any]


def age_band(age: Any) -> Any:
    """An imported age may be a band already. “18 to 24”, since Excel reads some ranges with a hyphen as dates."""
    if isinstance(age, str):
        return age
    for low, high in zip((0, *AGE_BANDS), AGE_BANDS, strict=False):
        if math.floor(age) < high:
            return f"{low} to {high - 1}"
    return f"{AGE_BANDS[-1]} or more"


def anonymiser(everybody: Iterable[Answers], questions: Sequence[Question]) -> Callable[[Answers], dict[str, Any]]:
    """Leaves out free text, puts ages in bands, and masks rare combinations of identifying answers."""
    kept = [question.name for question in questions if question.kind != "text"]
    identifying = [question.name for question in questions if question.identifying and question.name in kept]
    ages = any(question.name == "age" and question.kind == "number" for question in questions)

    def banded(answers: Answers) -> dict[str, Any]:
        own = {name: answers[name] for name in kept if name in answers}
        return own | {"age": age_band(own["age"])} if ages and "age" in own else own

    people = Counter(tuple(map(banded(answers).get, identifying)) for answers in everybody)
    # One question after another is masked, last first, for those who are still too few alike.
    rare = [combination for combination in people if set(combination) != {None}]
    shown = dict.fromkeys(people, len(identifying))
    for count in range(len(identifying), 0, -1):
        alike: Counter[tuple[Any, ...]] = Counter()
        for combination in rare:
            alike[combination[:count]] += people[combination]
        rare = [combination for combination in rare if alike[combination[:count]] < FEWEST_ALIKE]
        shown |= dict.fromkeys(rare, count - 1)

    # A mask on a question that nobody answered would hide nothing, and pass for an answer.
    answered = {name for place, name in enumerate(identifying) if any(row[place] is not None for row in people)}

    def anonymise(answers: Answers) -> dict[str, Any]:
        safe = banded(answers)
        hidden = identifying[shown.get(tuple(map(safe.get, identifying)), 0) :]
        return safe | {name: MASKED for name in hidden if name in answered or name in safe}

    return anonymise
