"""Background answers as the anonymised export has them, and what its masks hide."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from experiments.answers.anonymising import MASKED, Answers, anonymiser
from experiments.design.questions import Question
from results.statistics.formula import Withheld


class MaskedBackgrounds:
    """The model sees these, so that it reveals no more than the export and the R script fits the same rows."""

    def __init__(self, backgrounds: Mapping[int, Answers], questions: Sequence[Question]) -> None:
        anonymise = anonymiser(backgrounds.values(), questions)
        self.by_person = {person: anonymise(answers) for person, answers in backgrounds.items()}

    def levels(self, question: str, people: Sequence[int]) -> list[Any]:
        given = (self.by_person[person].get(question) for person in people)
        return [Withheld.MASKED if answer == MASKED else answer for answer in given]

    def cost(self) -> dict[str, Any]:
        """How many people have any answer masked, and how many for each question."""
        masked = [[name for name, answer in row.items() if answer == MASKED] for row in self.by_person.values()]
        counts = Counter(name for names in masked for name in names)
        return {
            "participants": len([names for names in masked if names]),
            "questions": [{"question": name, "participants": count} for name, count in sorted(counts.items())],
        }
