"""The pages of a run, all at one address: GET shows the current one, and POST takes a step."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST

from experiments.assignment import places
from experiments.models import Exit, Participant
from experiments.models.participant import new_token
from experiments.panels import recruiting
from experiments.survey import pages
from experiments.survey.entry import exit_page, run_path
from experiments.survey.run import (
    LONGEST_MS,
    Run,
    Stage,
    State,
    give_sign_of_life,
    go_on,
    save_answer,
    save_background,
)
from whowrote.articles.text.recipe import HUMAN
from whowrote.web.pages import site_url

VERDICTS = {"first": "human", "second": "machine"}
"""Choosing a pair's human text is stored as a verdict on its first text."""


def run_view(view: Callable[[HttpRequest, Run, str], HttpResponse]) -> Callable[..., HttpResponse]:
    # These pages must work without cookies. The link is the credential, and a forger does not have it.
    @csrf_exempt
    @require_http_methods(["GET", "HEAD", "POST"])
    @wraps(view)
    def found(request: HttpRequest, slug: str, link: str) -> HttpResponse:
        run = Run.find(slug, link)
        if run is None:
            raise Http404
        with translation.override(run.design.settings["language"]):
            return view(request, run, slug)

    return found


@run_view
def current(request: HttpRequest, run: Run, slug: str) -> HttpResponse:
    if request.method != "POST":
        return _show(request, run, slug)
    posted: dict[str, Any] = request.POST.dict()
    if posted.get("step") == run.page and run.stage != Stage.END:
        page_ms = min(int(given), LONGEST_MS) if (given := posted.get("page_ms", "")[:12]).isdecimal() else None
        if run.stage in (Stage.INSTRUCTIONS, Stage.FEEDBACK):
            go_on(run, page_ms is not None)
            return pages.redirect(request.path)
        values, errors = pages.read_answers(pages.questions_on(run.design, run.stage), posted)
        if errors:
            return _show(request, run, slug, posted, errors)
        if run.stage == Stage.BACKGROUND:
            save_background(run, values, page_ms is not None)
        else:
            answer = values.pop("answer")
            signals = _signals(posted, scripted=page_ms is not None)
            save_answer(run, answer=VERDICTS.get(answer, answer), details=values, page_ms=page_ms, **signals)
    return pages.redirect(request.path)


def _signals(posted: Mapping[str, Any], scripted: bool) -> dict[str, bool | None]:
    """The script sends only what it noticed. Without the script nobody was looking, so silence is not a no."""
    unsent = False if scripted else None
    return {name: True if posted.get(name) else unsent for name in ("copied", "left_tab", "translated")}


@csrf_exempt
@require_POST
def alive(request: HttpRequest, slug: str, link: str) -> HttpResponse:
    give_sign_of_life(link)
    return HttpResponse(status=204)


@run_view
def withdraw(request: HttpRequest, run: Run, slug: str) -> HttpResponse:
    if not run.is_owner:
        raise Http404
    if request.method != "POST":
        return pages.page("withdraw", run.design, run.purpose, back=run_path(slug, run.link), action=request.path)
    places.withdraw(Participant.objects.get(pk=run.pk))
    return pages.redirect(run_path(slug, run.link))


@run_view
def hand_over(request: HttpRequest, run: Run, slug: str) -> HttpResponse:
    """On a lab computer: make this run's address dead, so that the back button shows the next person nothing."""
    if request.method != "POST" or not run.in_lab:
        raise Http404
    Participant.objects.filter(pk=run.pk).update(pass_token=new_token())
    return pages.redirect(reverse("survey:lab", args=[slug]))


def _show(
    request: HttpRequest, run: Run, slug: str, posted: Mapping[str, Any] = {}, errors: Mapping[str, str] = {}
) -> HttpResponse:
    design = run.design
    context: dict[str, Any] = {"run": run, "action": request.path, "errors": errors}
    if run.stage == Stage.END:
        return _last_page(request, run, slug, context)
    if run.stage in (Stage.BACKGROUND, Stage.TRIAL):
        fields = pages.fields(design, run.stage, posted, errors) if errors else pages.empty_fields(design, run.stage)
        context["fields"] = fields
    if run.stage == Stage.INSTRUCTIONS:
        told = design.settings["machine_share"] if design.settings["tell_share"] and not design.pairs else None
        context |= {
            "text": pages.markdown(design.texts["instructions"]),
            "share": told,
            "count": run.steps - run.practice_steps,
        }
    elif run.stage in (Stage.TRIAL, Stage.FEEDBACK):
        context |= _trial(run)
    return pages.page(run.stage, design, run.purpose, **context)


def _trial(run: Run) -> dict[str, Any]:
    design, practising = run.design, run.step <= run.practice_steps
    expected, answer, headline, subheading, source, body, *second = run.trial
    bodies = [body, second[2]] if design.pairs else [body]
    if expected:
        option = pages.questions_on(design, "trial")[0].choices[expected == "machine"][1]
        bodies = [design.texts["check"].replace("{answer}", option)] * len(bodies)
    elif design.pairs and source != HUMAN:
        # The human version's headline, whichever comes first, so that it does not follow the side.
        headline, subheading = second[:2]
    shown = design.conditions[run.condition]["show_headline"]
    context = {
        "headline": headline if shown else "",
        "subheading": subheading if shown else "",
        "bodies": [[line for line in text.split("\n") if line.strip()] for text in bodies],
        "is_check": bool(expected),
        "practising": practising,
        # As text, which spares the template the slow localising of numbers.
        "number": str(run.step if practising else run.step - run.practice_steps),
        "count": str(run.practice_steps if practising else run.steps - run.practice_steps),
    }
    if run.stage == Stage.FEEDBACK:
        context |= {"by_human": source == HUMAN, "right": (answer == "human") == (source == HUMAN)}
    return context


def _last_page(request: HttpRequest, run: Run, slug: str, context: dict[str, Any]) -> HttpResponse:
    participant = Participant.objects.select_related("study").defer("study__design").get(pk=run.pk)
    study = participant.study
    if run.state == State.SCREENED_OUT:
        return exit_page(study, Exit.Kind.SCREENED_OUT, participant.panel_id, **context)
    if run.state == State.WITHDRAWN:
        text = _(
            "Your answers have been erased. Some of the articles in this study were made up, so please do "
            "not rely on any that you read here."
        )
        return pages.page("notice", run.design, run.purpose, text=pages.markdown(text), **context)
    trials = list(
        participant.trials.filter(item__isnull=False).select_related("item__text", "item__second").order_by("step")
    )
    shown = [(trial, text) for trial in trials if trial.item for text in (trial.item.text, trial.item.second) if text]
    test = [(t.answer == "machine") == t.item.text.is_machine for t in trials if t.position and t.item]
    return pages.page(
        "debrief",
        run.design,
        run.purpose,
        text=pages.markdown(run.design.texts["debrief"]),
        fabricated=[text for _, text in shown if text.is_machine],
        score={"right": sum(test), "count": len(test)} if run.is_owner else None,
        way_out=recruiting.way_out(study, Exit.Kind.COMPLETED, participant.panel_id),
        own_link=site_url(request) + run_path(slug, run.token) if run.is_owner else "",
        **context,
    )
