"""The admin's pages for a study's design."""

from dataclasses import replace
from functools import partial

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from experiments import studies
from experiments.design.files import design_yaml
from experiments.design.forms import DesignForms, NewStudyForm, TextsForm
from experiments.design.value import Texts
from experiments.design.versions import whole_design
from experiments.permissions import VIEW_RESULTS
from experiments.views import CHANGE, find_study
from whowrote.errors import Refusal
from whowrote.options import build
from whowrote.web.pages import done, download, form_page, guarded, require, show


@guarded("experiments.add_study")
def new_study(request: HttpRequest) -> HttpResponseBase:
    def create(form: NewStudyForm) -> HttpResponseBase:
        settings = dict(form.cleaned_data)
        slug, pool = settings.pop("slug"), settings.pop("pool")
        return redirect(studies.create_study(slug, pool, studies.new_design(pool, **settings)))

    make_form = partial(NewStudyForm, initial={"pool": request.GET.get("pool")})
    return form_page(request, make_form, create, "admin/form.html", "New study", button="Save")


@guarded("experiments.view_study")
def edit(request: HttpRequest, pk: int) -> HttpResponseBase:
    study = find_study(request, pk)
    if request.method == "POST":
        require(request, CHANGE)
    forms = DesignForms(study, request.POST if request.method == "POST" else None)
    if request.method == "POST" and forms.is_valid():
        try:
            studies.change_design(study, forms.design())
        except Refusal as refusal:
            forms.settings.add_error(None, refusal.for_a_page())
        else:
            return done(request, "The design is saved.", study)
    editable = study.is_draft and request.user.has_perm(CHANGE)
    title = "Design" if study.is_draft else "Design, frozen"
    return show(request, "admin/design.html", title, forms=forms, editable=editable, study=study, tab="design")


@guarded(CHANGE)
def texts(request: HttpRequest, pk: int) -> HttpResponseBase:
    study = find_study(request, pk)

    def save(form: TextsForm) -> HttpResponseBase:
        studies.change_design(study, replace(study.design, texts=build(Texts, form.cleaned_data)))
        return done(request, "The texts are saved.", study)

    lead = (
        "Written in Markdown: **bold**, [a link](https://example.org), - a list. Add your contact details to the "
        "consent."
    )
    return form_page(
        request,
        partial(TextsForm, study),
        save,
        "admin/form.html",
        "Texts",
        lead=lead if study.is_draft else "The texts were frozen when the study opened. Copy the study to change them.",
        button="Save" if study.is_draft else "",
        study=study,
        tab="texts",
    )


@guarded(VIEW_RESULTS)
def document(request: HttpRequest, pk: int) -> HttpResponseBase:
    """The file whose SHA-256 is the design's hash."""
    study = find_study(request, pk)
    return download(f"{study}-design.json", "application/json", [study.latest_version().document])


@guarded(VIEW_RESULTS)
def design_file(request: HttpRequest, pk: int) -> HttpResponseBase:
    study = find_study(request, pk)
    return download(f"{study}-design.yaml", "application/yaml; charset=utf-8", [design_yaml(whole_design(study))])
