"""A new study's questions and texts: the design of Almasi and Schiønning (2023), in our words."""

from dataclasses import replace

from django.utils import translation
from django.utils.translation import gettext as _

from experiments.design.questions import Question, coded
from experiments.design.value import Design, Texts
from whowrote.articles.languages import language_name
from whowrote.articles.models import Pool
from whowrote.articles.text.kinds import CODE, NEWS


def default_texts(design: Design, pool: Pool) -> Texts:
    with translation.override(design.language):
        wording = design.trial_type.wording(pool.text_kind)
        texts = Texts(
            title=_("Who wrote this?"),
            consent=_(
                "This study asks whether readers can tell articles written by people from articles written by "
                "artificial intelligence (AI). You will read some short texts and say who you think wrote each.\n\n"
                "**Some of the articles are made up.** At the end we show you which."
            )
            + f"\n\n{_terms()}",
            adult=_("I am 18 or older."),
            native=_("My native language is the language of the articles: %(language)s.")
            % {"language": _(language_name(pool.language))},
            agree=_("I have read the above and agree to take part."),
            instructions=wording.instructions,
            question=wording.question,
            reminder=_("Judge only the body text, and please do not look it up or use other tools."),
            check=_(
                "This page only checks that you are reading. To show that you are, choose “{answer}” in the first "
                "question below. Answer any other questions as you like."
            ),
            debrief=_(
                "Thank you for taking part. The articles below were **made up by an AI**. They may name real "
                "people and events, but what they say is not to be believed. Please do not pass it on."
            ),
            screened_out=_("Thank you for your interest. This study is looking for other participants."),
            full=_("Thank you for your interest. The study has no free place at the moment."),
            declined=_("That is fine. Nothing has been stored, and you can close this page."),
        )
        return texts if pool.text_kind is NEWS else _without_news(texts, pool)


def _without_news(texts: Texts, pool: Pool) -> Texts:
    """Other kinds of text are no articles, and need not claim anything about the world."""
    native = _("My native language is the language of the texts: %(language)s.")
    return replace(
        texts,
        consent=_(
            "This study asks whether readers can tell texts written by people from texts written by "
            "artificial intelligence (AI). You will read some texts and say who you think wrote each.\n\n"
            "**Some of the texts were written by an AI.** At the end we show you which."
        )
        + f"\n\n{_terms()}",
        native=_("I can read program code.")
        if pool.text_kind is CODE
        else native % {"language": _(language_name(pool.language))},
        reminder=_("Please do not look it up or use other tools."),
        debrief=_(
            "Thank you for taking part. The texts below were **written by an AI**, in whole or in part. What "
            "they say is not to be believed. Please do not pass it on."
        ),
    )


def _terms() -> str:
    return _(
        "We store your answers, how long they take, the kind of device you use, and whether you copy "
        "text, translate the page or leave it. If you come from a panel, we store your id there, so "
        "that you can be paid. We do not store your name or IP address. Answers may be "
        "published in anonymised form.\n\n"
        "Taking part is voluntary. You can stop at any time, and erase your answers with the link at "
        "the bottom of each page."
    )


def written_out(design: Design, pool: Pool) -> Design:
    """With the default in place of each empty text."""
    own = {name: text for name, text in vars(design.texts).items() if text}
    return replace(design, texts=replace(default_texts(design, pool), **own))


def without_defaults(design: Design, pool: Pool) -> Design:
    """A text that is the default is stored as empty, and so goes on following the study's language."""
    defaults = vars(default_texts(design, pool))
    given = {name: text.replace("\r\n", "\n").strip() for name, text in vars(design.texts).items()}
    return replace(design, texts=Texts(**{name: text for name, text in given.items() if text != defaults[name]}))


def retranslated(design: Design, former_language: str) -> Design:
    """The questions' default wording follows the study's language. Edited wording stays."""
    former = {question.name: question for question in default_questions(former_language)}
    new = {question.name: question for question in default_questions(design.language)}

    def translated(question: Question) -> Question:
        if question.name not in former:
            return question
        parts = ("label", "hint", "options")
        unedited = [part for part in parts if getattr(question, part) == getattr(former[question.name], part)]
        return replace(question, **{part: getattr(new[question.name], part) for part in unedited})

    return replace(design, questions=tuple(map(translated, design.questions)))


def default_questions(language: str) -> tuple[Question, ...]:
    with translation.override(language):
        yes_or_no = coded(yes=_("Yes"), no=_("No"))
        genders = coded(
            woman=_("Woman"), man=_("Man"), other=_("Another gender"), undisclosed=_("I would rather not say")
        )
        news = (
            _("Never"),
            _("Very rarely"),
            _("Every week, but not every day"),
            _("Once a day"),
            _("Several times a day"),
        )
        knowledge = (
            _("I had not heard of it"),
            _("I have heard of it, but never knowingly read any"),
            _("I have read some, but never used an AI to write"),
            _("I have read some and have used an AI to write"),
        )
        sureness = (
            _("Completely unsure"),
            _("Slightly sure"),
            _("Somewhat sure"),
            _("Fairly sure"),
            _("Completely sure"),
        )
        return (
            Question("age", _("How old are you?"), kind="number", least=18, most=120),
            Question("gender", _("What is your gender?"), options=genders),
            Question(
                "news_consumption", _("How often do you read news?"), kind="scale", options=news, identifying=False
            ),
            Question(
                "ai_knowledge",
                _("How well do you know text written by AI?"),
                kind="scale",
                options=knowledge,
                identifying=False,
            ),
            Question("confidence", _("How sure are you?"), "trial", "scale", sureness, identifying=False),
            Question(
                "language_errors",
                _("Did any language errors distract you?"),
                "trial",
                options=yes_or_no,
                hint=_("For example in spelling or punctuation, or wording that is repetitive or makes no sense."),
                identifying=False,
            ),
            Question(
                "factual_errors",
                _("Did any factual errors distract you?"),
                "trial",
                options=yes_or_no,
                hint=_("For example contradictions, or wrong claims about people or events."),
                identifying=False,
            ),
        )
