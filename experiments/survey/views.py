"""The pages of a run, all at one address: GET shows the current one, and POST takes a step."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.utils import translation
from django.utils.safestring import mark_safe
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST

from experiments.assignment import places
from experiments.design.questions import Page
from experiments.models import Exit, ItemText, Participant
from experiments.models.participant import new_token
from experiments.panels import recruiting
from experiments.survey import pages
from experiments.survey.entry import exit_page, run_path
from experiments.survey.run import (
    LONGEST_MS,
    PageText,
    Run,
    Signals,
    Stage,
    State,
    give_sign_of_life,
    go_on,
    save_answer,
    save_background,
)
from whowrote.articles.text.kinds import NEWS
from whowrote.articles.text.showing import as_html
from whowrote.web.pages import site_url


def run_view(view: Callable[[HttpRequest, Run, str], HttpResponse]) -> Callable[..., HttpResponse]:
    # These pages must work without cookies. The link is the credential, and a forger does not have it.
    @csrf_exempt
    @require_http_methods(["GET", "HEAD", "POST"])
    @wraps(view)
    def found(request: HttpRequest, slug: str, link: str) -> HttpResponse:
        run = Run.find(slug, link)
        if run is None:
            raise Http404
        with translation.override(run.design.language):
            return view(request, run, slug)

    return found


@run_view
def current(request: HttpRequest, run: Run, slug: str) -> HttpResponse:
    if request.method != "POST":
        return _show(request, run, slug)
    posted: dict[str, Any] = request.POST.dict()
    if posted.get("step") != run.page or run.stage == Stage.END:
        return pages.redirect(request.path)

    signals = _signals(posted)
    if run.stage in (Stage.INSTRUCTIONS, Stage.FEEDBACK):
        go_on(run, signals.scripted)
        return pages.redirect(request.path)

    values, errors = pages.read_answers(pages.blank_form(run.design_hash, _form_page(run)).questions, posted)
    if errors:
        return _show(request, run, slug, posted, errors)
    if run.stage == Stage.BACKGROUND:
        save_background(run, values, signals.scripted)
    else:
        response = str(values.pop("answer"))
        save_answer(run, response, values, signals)
    return pages.redirect(request.path)


def _form_page(run: Run) -> Page:
    return "background" if run.stage == Stage.BACKGROUND else "trial"


def _signals(posted: Mapping[str, Any]) -> Signals:
    """The script sends only what it noticed. Without the script nobody was looking, so silence is not a no."""
    given = posted.get("page_ms", "")[:12]
    page_ms = min(int(given), LONGEST_MS) if given.isdecimal() else None
    unsent = None if page_ms is None else False
    return Signals(page_ms, *(True if posted.get(name) else unsent for name in ("copied", "left_tab", "translated")))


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
    if run.stage == Stage.INSTRUCTIONS:
        return pages.page("instructions", design, run.purpose, **context, **_instructions(run))

    form = pages.blank_form(run.design_hash, _form_page(run))
    if run.stage != Stage.FEEDBACK:
        context["fields"] = pages.fields(design, _form_page(run), posted, errors) if errors else form.html
    if run.stage == Stage.BACKGROUND:
        return pages.page("background", design, run.purpose, **context)
    return pages.page(design.trial_type.template, design, run.purpose, **context, **_trial(run, form.labels))


def _instructions(run: Run) -> dict[str, Any]:
    block, course = run.design.block, run.course
    return {
        "text": pages.markdown(run.design.texts.instructions),
        "share": block.machine_share if block.tell_share and not block.kind.fixed_share else None,
        "is_news": run.design.text_kind is NEWS,
        "has_practice": bool(course.practice_steps),
        "count": course.steps - course.practice_steps,
    }


def _trial(run: Run, labels: list[str]) -> dict[str, Any]:
    """Until feedback is due, nothing here depends on who wrote a text."""
    trial_type, kind = run.design.trial_type, run.design.text_kind
    block, number = run.course.at(run.step)
    # As text, which spares the template the slow localising of numbers.
    context: dict[str, Any] = {"number": str(number), "count": str(block.pages), "practising": block.is_practice}

    if run.expected:
        request = run.design.texts.check.replace("{answer}", trial_type.options()[run.expected])
        bodies = [as_html(request, 0, NEWS) for _ in labels]
    else:
        bodies = [as_html(text.body, text.given, kind) for text in run.texts]
        context["has_given"] = any(text.given for text in run.texts)
        if block.show_headline:
            heading = trial_type.heading(run.texts)
            context |= {"headline": heading.headline, "subheading": heading.subheading}
    context["texts"] = list(zip(labels, map(mark_safe, bodies), strict=True))

    if run.stage == Stage.FEEDBACK:
        context |= {
            "truth": trial_type.reveal(run.texts, kind),
            "right": trial_type.is_right(run.texts, run.response or ""),
        }
    return context


def _last_page(request: HttpRequest, run: Run, slug: str, context: dict[str, Any]) -> HttpResponse:
    participant = Participant.objects.select_related("study").defer("study__stored_design").get(pk=run.pk)
    study = participant.study
    if run.state == State.SCREENED_OUT:
        return exit_page(study, run.design, Exit.Kind.SCREENED_OUT, participant.panel_id, **context)
    if run.state == State.WITHDRAWN:
        text = _(
            "Your answers have been erased. Some of the texts in this study were made up, so please do "
            "not rely on any that you read here."
        )
        return pages.page("notice", run.design, run.purpose, text=pages.markdown(text), **context)

    shown: dict[int | None, list[PageText]] = defaultdict(list)
    places = ItemText.objects.filter(item__trials__participant=run.pk).order_by("item__trials__step", "place")
    for item, *facts in places.values_list("item", *(f"snapshot__{name}" for name in PageText._fields)):
        shown[item].append(PageText(*facts))
    answers = participant.trials.answered().values_list("item", "response")
    right = [item for item, response in answers if run.design.trial_type.is_right(shown[item], response)]
    return pages.page(
        "debrief",
        run.design,
        run.purpose,
        text=pages.markdown(run.design.texts.debrief),
        fabricated=[text for texts in shown.values() for text in texts if text.is_machine],
        kind=run.design.articles_kind,
        score={"right": len(right), "count": len(answers)} if run.is_owner else None,
        way_out=recruiting.way_out(study, Exit.Kind.COMPLETED, participant.panel_id),
        own_link=site_url(request) + run_path(slug, run.token) if run.is_owner else "",
        **context,
    )
