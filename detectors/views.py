from typing import Any

from django import forms
from django.db import transaction
from django.http import HttpRequest, HttpResponseBase
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from detectors.choosing import values_by_method
from detectors.colouring import start_colouring
from detectors.files import import_scores, score_rows
from detectors.methods import METHODS, method_class
from detectors.models import Run
from detectors.runs import delete_run, start_detection
from detectors.saved import start_application, start_judging
from whowrote.articles.models import TEXT_LENGTH, Article, Pool
from whowrote.errors import Refusal
from whowrote.jobs.views import follow
from whowrote.options import build
from whowrote.options.forms import options_form
from whowrote.tables.reading import Reading
from whowrote.web import figures
from whowrote.web.endpoints import offer_endpoints
from whowrote.web.forms import PageForm, TableField
from whowrote.web.pages import csv_download, done, find, form_page, guarded, require


class ScoresForm(options_form(Reading)):  # type: ignore[misc]
    file = TableField(
        help_text="With the columns article (its id), detector (a name) and p_machine (0 to 1, higher means machine)."
    )


class UseForm(PageForm):
    text = forms.CharField(
        label="Score a text",
        widget=forms.Textarea({"rows": 5, "dir": "auto"}),
        max_length=TEXT_LENGTH,
        required=False,
    )
    pool = forms.ModelChoiceField(Pool.objects.all(), label="Or score another pool", required=False)


def detection_form(*args: Any) -> PageForm:
    classes = {name: method_class(name) for name in METHODS}
    form = options_form(*(cls.options_class for cls in classes.values()))(*args)
    choices = [(name, format_html("<b>{}</b> <small>{}</small>", name, cls.summary)) for name, cls in classes.items()]
    form.fields["detectors"] = forms.MultipleChoiceField(
        choices=choices, initial=list(METHODS)[:1], widget=forms.CheckboxSelectMultiple
    )
    form.folded = tuple(name for name in form.fields if name != "detectors")
    offer_endpoints(form, without="None: only llm-judge needs one")
    return form


@guarded("detectors.add_run", "jobs.add_job")
def detect(request: HttpRequest, pk: int) -> HttpResponseBase:
    pool = find(request, Pool.objects, pk)

    @transaction.atomic
    def start(form: PageForm) -> HttpResponseBase:
        changed = {name: form.cleaned_data[name] for name in form.changed_data}
        chosen = values_by_method(form.cleaned_data["detectors"], changed)
        return follow(*(start_detection(pool, name, values) for name, values in chosen.items()))

    runs = pool.detector_runs.defer("trained_on", "curves")
    return form_page(request, detection_form, start, "admin/detect.html", "Detect", pool=pool, tab="detect", runs=runs)


@guarded("detectors.add_run")
def upload_scores(request: HttpRequest, pk: int) -> HttpResponseBase:
    pool = find(request, Pool.objects, pk)

    def store(form: PageForm) -> HttpResponseBase:
        summary = import_scores(pool, form.cleaned_data["file"], build(Reading, form.cleaned_data))
        return done(request, summary, "pool-leaderboard", pk)

    return form_page(
        request,
        ScoresForm,
        store,
        "admin/form.html",
        "Import scores",
        lead="Scores made elsewhere become further detectors in this pool's results.",
        button="Import",
        pool=pool,
        tab="detect",
    )


@guarded("detectors.view_score")
def export(request: HttpRequest, pk: int) -> HttpResponseBase:
    pool = find(request, Pool.objects, pk)
    return csv_download(f"{pool}-scores", score_rows(pool))


@guarded("detectors.view_run")
def run(request: HttpRequest, pk: int) -> HttpResponseBase:
    found = find(request, Run.objects.select_related("pool"), pk)

    def use(form: UseForm) -> HttpResponseBase:
        require(request, "jobs.add_job")
        text, pool = form.cleaned_data["text"], form.cleaned_data["pool"]
        if bool(text) == bool(pool):
            raise Refusal("Paste a text or choose a pool, but not both.")
        return follow(start_application(found, pool) if pool else start_judging(found, text))

    curves = figures.data_uri(figures.training_curves(found.curves)) if found.curves else None
    return form_page(
        request,
        UseForm,
        use,
        "admin/run.html",
        f"Detector {found}",
        run=found,
        curves=curves,
        pool=found.pool,
        tab="detect",
    )


@guarded("detectors.delete_run")
@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponseBase:
    found = find(request, Run.objects, pk)
    if request.POST.get("name") != found.name:
        raise Refusal(f"To delete it, type its name: {found}.")
    delete_run(found)
    return done(request, f"{found} is deleted.", "pool-detect", found.pool_id)


@guarded("articles.view_article", "jobs.add_job")
@require_POST
def colour(request: HttpRequest, pk: int) -> HttpResponseBase:
    return follow(start_colouring(find(request, Article.objects, pk)))
