"""Planning the next study: its power, and a harder selection of articles."""

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from detectors.models import Run
from experiments.models import Study
from experiments.views import find_study
from results.harder import create_harder_study
from results.planning import start_planning
from results.statistics.power import Assumptions
from whowrote.jobs.views import follow
from whowrote.options import build
from whowrote.options.forms import options_form
from whowrote.web.forms import PageForm
from whowrote.web.pages import find, form_page, guarded


class HarderForm(PageForm):
    name = Study._meta.get_field("slug").formfield()


@guarded("experiments.change_study", "jobs.add_job")
def power(request: HttpRequest, pk: int) -> HttpResponseBase:
    study = find_study(request, pk)
    return form_page(
        request,
        options_form(Assumptions),
        lambda form: follow(start_planning(study, build(Assumptions, form.cleaned_data))),
        "admin/form.html",
        "Power",
        lead="Simulates this design many times, and finds the articles and participants that an effect needs.",
        button="Simulate",
        study=study,
        tab="overview",
    )


@guarded("experiments.add_study")
def harder(request: HttpRequest, pk: int) -> HttpResponseBase:
    run = find(request, Run.objects, pk)
    return form_page(
        request,
        HarderForm,
        lambda form: redirect(create_harder_study(form.cleaned_data["name"], run)),
        "admin/form.html",
        "A harder study",
        lead=(
            f"It takes only the machine articles that {run} called human. Its results say that {run} was selected "
            "against."
        ),
        button="Create the study",
        pool=run.pool,
        tab="detect",
    )
