"""Rendering a participant's page: private, uncached, and in the study's language."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from django.http import HttpResponse
from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _
from markdown_it import MarkdownIt

from experiments.design.frozen import FrozenDesign
from experiments.design.questions import Page, Question, Value, coded
from experiments.models.study import design_with_hash
from experiments.survey.numbers import read_typed_number
from whowrote.articles.languages import direction

HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Robots-Tag": "noindex",
}
# No HTML, and no images, which would tell a third party the participant's address.
MARKDOWN = MarkdownIt("commonmark", {"html": False}).disable("image")


class BlankForm(NamedTuple):
    questions: list[Question]
    html: SafeString
    labels: list[str]


@lru_cache(maxsize=1024)
def markdown(text: str, inline: bool = False) -> SafeString:
    return mark_safe(MARKDOWN.renderInline(text) if inline else MARKDOWN.render(text))


def page(template: str, design: FrozenDesign, purpose: str, status: int = 200, **context: Any) -> HttpResponse:
    context |= {
        "language": design.language,
        "title": design.texts.title,
        "purpose": purpose,
        "text_language": design.articles_language,
        "text_direction": direction(design.articles_language),
    }
    return HttpResponse(render_to_string(f"survey/{template}.html", context), status=status, headers=HEADERS)


def redirect(path: str) -> HttpResponse:
    return HttpResponse(status=303, headers=HEADERS | {"Location": path})


def questions_on(design: FrozenDesign, where: Page) -> list[Question]:
    """In the active language. A trial starts with the question that the study is about."""
    if where == "background":
        return design.questions_on(where)
    options = coded(**design.trial_type.options())
    verdict = Question("answer", design.texts.question, "trial", options=options, hint=design.texts.reminder)
    return [verdict, *design.questions_on(where)]


def read_answers(questions: Sequence[Question], posted: Mapping[str, Any]) -> tuple[dict[str, Value], dict[str, str]]:
    """The values and the errors, by question."""
    values, errors = {}, {}
    for question in questions:
        try:
            value = question.parse(posted.get(question.name, ""), read_typed_number)
        except ValueError as error:
            errors[question.name] = str(error)
            continue
        if value is not None:
            values[question.name] = value
        elif question.required:
            errors[question.name] = _("Please answer this question.")
    return values, errors


def fields(design: FrozenDesign, where: Page, posted: Mapping[str, Any], errors: Mapping[str, str]) -> SafeString:
    shown = [
        {
            "question": question,
            "label": markdown(question.label, inline=True),
            "hint": markdown(question.hint, inline=True),
            "value": posted.get(question.name, ""),
            "error": errors.get(question.name, ""),
            "layout": _layout(question),
        }
        for question in questions_on(design, where)
    ]
    return render_to_string("survey/fields.html", {"fields": shown})


@lru_cache(maxsize=128)
def blank_form(design_hash: str, where: Page) -> BlankForm:
    """The same for everybody who has this design, so made once."""
    design = design_with_hash(design_hash)
    return BlankForm(questions_on(design, where), fields(design, where, {}, {}), design.trial_type.labels())


def _layout(question: Question) -> str:
    longest = max((len(word) for _, label in question.choices for word in label.split()), default=0)
    if question.page == "trial" and question.kind == "scale" and len(question.choices) <= 5 and longest <= 10:
        return "scale"
    return (
        "halves" if len(question.choices) == 2 and max(len(label) for _, label in question.choices) <= 16 else "stack"
    )
