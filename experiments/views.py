"""A study's pages in the admin."""

from collections import Counter
from typing import Any

import segno
from django import forms
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from experiments import studies
from experiments.answers.export import full_rows, response_rows
from experiments.answers.importing import import_responses
from experiments.assignment.places import cap_for
from experiments.design.value import Population
from experiments.design.versions import plan
from experiments.forms import CopyForm, ExitForms, RecruitingForm, ResponsesForm
from experiments.models import Study
from experiments.panels import recruiting
from experiments.panels.panel_ids import purge_panel_ids
from experiments.permissions import EXPORT_FULL, VIEW_RESULTS
from experiments.progress import progress_of
from experiments.survey.rehearsal import start_rehearsal
from whowrote.errors import Refusal
from whowrote.jobs.views import follow
from whowrote.options import build
from whowrote.tables.reading import Reading
from whowrote.web.pages import csv_download, done, find, form_page, guarded, narrow_choices, show, site_url

CHANGE = "experiments.change_study"


def find_study(request: HttpRequest, pk: int) -> Study:
    return find(request, Study.objects.exclude(purpose=Study.Purpose.PREVIEW).select_related("pool"), pk)


@guarded("experiments.view_study")
def overview(request: HttpRequest, pk: int) -> HttpResponseBase:
    study = find_study(request, pk)
    design = study.design
    context: dict[str, Any] = {
        "study": study,
        "tab": "overview",
        "design": design,
        "conditions": design.conditions,
        "rehearsal": study.stand_ins.filter(purpose=Study.Purpose.REHEARSAL).first(),
    }
    if not study.is_draft:
        link = site_url(request) + recruiting.panel_path(study)
        return show(request, "admin/study_live.html", "Overview", live=progress_of(study), link=link, **context)
    try:
        selection = plan(study)
    except Refusal as refusal:
        return show(request, "admin/study_draft.html", "Overview", problem=refusal.for_a_page(), **context)
    needed = selection.quota.people * len(design.conditions)
    context |= {
        "articles": len(selection.texts()),
        "sources": Counter(text.source for text in selection.texts()).most_common(),
        "needed": needed,
        "cap": cap_for(study, needed),
        "findings": studies.visible_giveaways(study, selection),
    }
    return show(request, "admin/study_draft.html", "Overview", **context)


@guarded(CHANGE)
@require_POST
def act(request: HttpRequest, pk: int, action: str) -> HttpResponseBase:
    study = find_study(request, pk)
    match action:
        case "open":
            studies.open_study(study, request.POST.get("overrule", ""))
            return done(
                request,
                f"{study} is {study.state}" + (", since no article is short." if study.closed_itself else "."),
                study,
            )
        case "pause" | "close":
            studies.set_state(study, Study.State.PAUSED if action == "pause" else Study.State.CLOSED)
            return done(request, f"{study} is {study.state}. Those who have started can still finish.", study)
        case "preview":
            return redirect(recruiting.preview_path(studies.make_preview(study), request.POST.get("condition", "")))
        case "rehearse":
            return follow(start_rehearsal(study))
        case "purge":
            if request.POST.get("name") != study.slug:
                raise Refusal(f"To erase the panel ids, type the study's name: {study}.")
            return done(
                request,
                f"{purge_panel_ids(study):,} panel ids are erased.",
                "study-recruiting",
                pk,
            )
    raise Http404


@guarded(CHANGE)
def recruit(request: HttpRequest, pk: int) -> HttpResponseBase:
    study, posted = find_study(request, pk), request.POST or None
    site = site_url(request)
    links = {
        "link": site + recruiting.panel_path(study),
        "lab": site + reverse("survey:lab", args=[study.slug]),
    }
    links["qr"] = segno.make_qr(site + recruiting.entry_path(study)).svg_data_uri(scale=5, light="white")
    form, exits = RecruitingForm(posted, instance=find_study(request, pk)), ExitForms(posted, instance=study)
    narrow_choices(request, form)
    if form.is_valid() and exits.is_valid():
        with transaction.atomic():
            form.save()
            exits.save()
        return done(request, "Recruiting is saved.", "study-recruiting", pk)
    local = request.get_host().rpartition(":")[0] in ("127.0.0.1", "localhost", "[::1]") and site.startswith("http:")
    return show(
        request,
        "admin/recruiting.html",
        "Recruiting",
        form=form,
        exits=exits,
        local=local,
        study=study,
        tab="recruiting",
        **links,
    )


@guarded(CHANGE)
def upload_responses(request: HttpRequest, pk: int) -> HttpResponseBase:
    study = find_study(request, pk)

    lead = "For answers that were collected elsewhere."
    if study.is_draft:
        lead += " The draft is frozen around them and stays closed."

    def add_answers(form: ResponsesForm) -> HttpResponseBase:
        account = import_responses(study, form.cleaned_data["file"], build(Reading, form.cleaned_data))
        return done(request, account, "study-results", pk)

    return form_page(
        request,
        ResponsesForm,
        add_answers,
        "admin/form.html",
        "Import answers",
        lead=lead,
        button="Import",
        study=study,
        tab="overview",
    )


@guarded("experiments.add_study")
def copy(request: HttpRequest, pk: int) -> HttpResponseBase:
    study = find_study(request, pk)

    def make(form: forms.Form) -> HttpResponseBase:
        made = studies.copy_study(study, form.cleaned_data["name"])
        if form.cleaned_data["bar"]:
            made.barred.add(study)
        return done(request, f"{made} is a draft with the design of {study}.", made)

    return form_page(
        request,
        CopyForm,
        make,
        "admin/form.html",
        "Copy this study",
        button="Copy",
        study=study,
        tab="overview",
    )


@guarded(VIEW_RESULTS)
def export(request: HttpRequest, pk: int) -> HttpResponseBase:
    study = find_study(request, pk)
    population = Population("everybody") if "all" in request.GET else build(Population, request.GET)
    return csv_download(f"{study}-answers", response_rows(study, population.include))


@guarded(VIEW_RESULTS, EXPORT_FULL)
@require_POST
def export_full(request: HttpRequest, pk: int) -> HttpResponseBase:
    study = find_study(request, pk)
    return csv_download(f"{study}-full-NOT-ANONYMISED", full_rows(study, request.user.get_username()))


@guarded(CHANGE, EXPORT_FULL)
def who_to_pay(request: HttpRequest, pk: int) -> HttpResponseBase:
    study = find_study(request, pk)
    return csv_download(f"{study}-who-to-pay", recruiting.payment_rows(study))


@guarded(CHANGE, EXPORT_FULL)
def invitations(request: HttpRequest, pk: int) -> HttpResponseBase:
    study = find_study(request, pk)
    return csv_download(f"{study}-links", recruiting.invitation_rows(study, site_url(request)))
