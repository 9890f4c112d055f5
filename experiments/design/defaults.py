"""A new study's questions and texts: the design of Almasi and Schiønning (2023), in our words."""

from django.utils import translation
from django.utils.translation import gettext as _

from experiments.design.questions import Spec, coded
from whowrote.articles.languages import language_name

DEFAULT_CONDITION = "standard"

TEXT_LABELS = {
    "title": "Title",
    "consent": "Information and consent",
    "adult": "Tick box: age",
    "native": "Tick box: language",
    "agree": "Tick box: consent",
    "instructions": "Instructions",
    "question": "The question of each trial",
    "reminder": "Note below the question",
    "check": "Attention check, where {answer} is the option to choose",
    "debrief": "Debrief",
    "screened_out": "To those who are screened out",
    "full": "To those who find the study full",
    "declined": "To those who decline",
}


def default_texts(language: str, articles_language: str, pairs: bool) -> dict[str, str]:
    with translation.override(language):
        return {
            "title": _("Who wrote this?"),
            "consent": _(
                "This study asks whether readers can tell articles written by people from articles written by "
                "artificial intelligence (AI). You will read some short texts and say who you think wrote each.\n\n"
                "**Some of the articles are made up.** At the end we show you which.\n\n"
                "We store your answers, how long they take, the kind of device you use, and whether you copy "
                "text, translate the page or leave it. If you come from a panel, we store your id there, so "
                "that you can be paid. We do not store your name or IP address. Answers may be "
                "published in anonymised form.\n\n"
                "Taking part is voluntary. You can stop at any time, and erase your answers with the link at "
                "the bottom of each page."
            ),
            "adult": _("I am 18 or older."),
            "native": _("My native language is the language of the articles: %(language)s.")
            % {"language": _(language_name(articles_language))},
            "agree": _("I have read the above and agree to take part."),
            "instructions": _(
                "Each page shows two versions of one story. A person wrote one of them and an AI wrote the other. "
                "Read both, then choose the one that the person wrote."
            )
            if pairs
            else _(
                "Each page shows one article. Read it, then say whether a person or an AI wrote **the body of the "
                "article**. A headline, if there is one, tells you nothing about that."
            ),
            "question": _("Which text did a human write?") if pairs else _("Who wrote the body of this article?"),
            "reminder": _("Judge only the body text, and please do not look it up or use other tools."),
            "check": _(
                "This page only checks that you are reading. To show that you are, choose “{answer}” in the first "
                "question below. Answer any other questions as you like."
            ),
            "debrief": _(
                "Thank you for taking part. The articles below were **made up by an AI**. They may name real "
                "people and events, but what they say is not to be believed. Please do not pass it on."
            ),
            "screened_out": _("Thank you for your interest. This study is looking for other participants."),
            "full": _("Thank you for your interest. The study has no free place at the moment."),
            "declined": _("That is fine. Nothing has been stored, and you can close this page."),
        }


def default_questions(language: str) -> list[Spec]:
    def options(*wordings: str) -> str:
        return "\n".join(wordings)

    with translation.override(language):
        yes_or_no = coded(yes=_("Yes"), no=_("No"))
        genders = coded(
            woman=_("Woman"), man=_("Man"), other=_("Another gender"), undisclosed=_("I would rather not say")
        )
        news = options(
            _("Never"),
            _("Very rarely"),
            _("Every week, but not every day"),
            _("Once a day"),
            _("Several times a day"),
        )
        knowledge = options(
            _("I had not heard of it"),
            _("I have heard of it, but never knowingly read any"),
            _("I have read some, but never used an AI to write"),
            _("I have read some and have used an AI to write"),
        )
        sureness = options(
            _("Completely unsure"),
            _("Slightly sure"),
            _("Somewhat sure"),
            _("Fairly sure"),
            _("Completely sure"),
        )
        return [
            Spec("background", "age", "number", _("How old are you?"), identifying=True, least=18, most=120),
            Spec("background", "gender", "choice", _("What is your gender?"), options=genders, identifying=True),
            Spec("background", "news_consumption", "scale", _("How often do you read news?"), options=news),
            Spec(
                "background",
                "ai_knowledge",
                "scale",
                _("How well do you know text written by AI?"),
                options=knowledge,
            ),
            Spec("trial", "confidence", "scale", _("How sure are you?"), options=sureness),
            Spec(
                "trial",
                "language_errors",
                "choice",
                _("Did any language errors distract you?"),
                _("For example in spelling or punctuation, or wording that is repetitive or makes no sense."),
                yes_or_no,
            ),
            Spec(
                "trial",
                "factual_errors",
                "choice",
                _("Did any factual errors distract you?"),
                _("For example contradictions, or wrong claims about people or events."),
                yes_or_no,
            ),
        ]
