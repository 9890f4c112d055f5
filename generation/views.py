from typing import Any

from django import forms
from django.db import transaction
from django.http import HttpRequest, HttpResponseBase

from generation import side_effects
from generation.applied import departures_by_source
from generation.models import TunedModel
from generation.options import SMALL_MODEL, GenerationOptions, TuningOptions
from generation.runs import runs_on, start_generation
from generation.tuning import start_tuning, training_lines
from whowrote.articles.models import Pool
from whowrote.jobs.views import follow
from whowrote.options import build
from whowrote.options.forms import options_form
from whowrote.web.endpoints import offer_endpoints
from whowrote.web.pages import download, find, form_page, guarded


@guarded("articles.change_pool", "jobs.add_job")
def generate(request: HttpRequest, pk: int) -> HttpResponseBase:
    pool = find(request, Pool.objects, pk)
    # The form goes on from the last run, so that what was tried on a few can be run on all.
    initial: dict[str, Any] = dict(request.session.get(f"generate {pk}", {"model": SMALL_MODEL}))
    if "model" in request.GET:
        initial |= {"model": request.GET["model"], "base_url": ""}

    @transaction.atomic
    def start(form: forms.Form) -> HttpResponseBase:
        # A field that still shows its default leaves room for the preset.
        given = {name: value for name, value in form.cleaned_data.items() if value != form.fields[name].initial}
        options = build(GenerationOptions, given)
        TunedModel.objects.require_visible(request.user, options.model)
        runs = runs_on(pool, options)
        request.session[f"generate {pk}"] = form.cleaned_data
        return follow(*(start_generation(pool, run, sample="sample" in request.POST) for run in runs))

    def make_form(data: Any = None, files: Any = None) -> forms.Form:
        form = options_form(GenerationOptions)(data, files, initial=initial)
        offer_endpoints(form, without="None: run the model on this server")
        return form

    tuned = TunedModel.objects.visible_to(request.user).values_list("name", flat=True)
    return form_page(
        request,
        make_form,
        start,
        "admin/generate.html",
        "Generate",
        pool=pool,
        tab="generate",
        tuned=tuned,
        departures=departures_by_source(pool),
        # The template calls it, so that a form that is accepted does not wait for it.
        forecasts=lambda: side_effects.forecasts_by_prompt(pool, initial),
    )


@guarded("generation.add_tunedmodel", "jobs.add_job")
def tune(request: HttpRequest, pk: int) -> HttpResponseBase:
    pool = find(request, Pool.objects, pk)

    def start(form: forms.Form) -> HttpResponseBase:
        options = build(TuningOptions, form.cleaned_data)
        TunedModel.objects.require_visible(request.user, [options.model])
        return follow(start_tuning(pool, options))

    return form_page(
        request,
        options_form(TuningOptions),
        start,
        "admin/tune.html",
        "Fine-tune",
        pool=pool,
        tab="tune",
        articles=pool.articles.usable().filter(split="finetune", source="human").count(),
        jobs=pool.jobs.filter(kind="tune"),
    )


@guarded("articles.view_article")
def training_file(request: HttpRequest, pk: int) -> HttpResponseBase:
    pool = find(request, Pool.objects, pk)
    return download(f"{pool}-training.jsonl", "application/jsonl", training_lines(pool))
