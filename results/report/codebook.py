"""What each column of the exported answers means."""

from collections.abc import Iterator, Sequence

from experiments.answers import columns
from experiments.design.questions import Question
from experiments.design.value import Design

MEANINGS = {
    "participant": "A random pseudonym, unrelated to the order of arrival.",
    "condition": "The participant's condition.",
    "status": "finished, excluded or unfinished.",
    "position": "The trial's place among the participant's test trials. Empty where the order is not known.",
    "answer": "Who the participant said wrote the article: human or machine.",
    "story": "Shared by a human article and its machine versions.",
    "source": "Who wrote the article: human, or the generator.",
    "generator": "The generator of the trial's machine text, if it has one.",
    "correct": "1 if the answer was right.",
    "page_ms": "Milliseconds on the page, by the browser. Empty without JavaScript.",
    "server_ms": "Milliseconds since the previous step, by the server.",
    "copied": "1 if text was copied on this page, and 0 if not. Empty where not measured.",
    "left_tab": "1 if the participant left the tab or window on this page, and 0 if not. Empty where not measured.",
    "translated": "1 if the browser translated this page, and 0 if not. Empty where not measured.",
    "device": "phone, tablet or desktop.",
    "flags": "What the participant was flagged for.",
    columns.SHARE: "The design's share of machine articles, in percent.",
    columns.POINTS: "The number of points on the confidence scale.",
    columns.MARK: "These answers are made up, in a rehearsal.",
}
ATTRIBUTE = "An attribute of the article, or of the trial's further article where the name starts with its column's."


def codebook_rows(design: Design, header: Sequence[object]) -> Iterator[Sequence[object]]:
    questions = {question.name: question for question in design.questions}
    meanings = MEANINGS | dict(design.trial_type.article_columns)

    yield ["column", "meaning", "values"]
    for name in map(str, header):
        if question := questions.get(name):
            yield name, question.label, _values(question)
        else:
            yield name, meanings.get(name, ATTRIBUTE), ""


def _values(question: Question) -> str:
    values = [f"{value} = {label}" for value, label in question.choices]
    if not values:
        values.append("bands" if question.name == "age" else "a number")
    if question.identifying and question.page == "background":
        values.append("masked = shared by fewer than five people")
    return "; ".join(values)
