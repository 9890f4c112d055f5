"""The admin's forms for a design, which come from its type."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from django import forms

from experiments.design.defaults import retranslated
from experiments.design.questions import Question
from experiments.design.value import SETTINGS, Condition, Design, Texts
from experiments.design.versions import whole_design
from experiments.models import Study
from whowrote.articles.text.recipe import HUMAN
from whowrote.options import build
from whowrote.options.forms import form_of, options_form
from whowrote.web.forms import PageForm, as_form_error

ORDER_STEP = 10
SettingsForm = form_of(SETTINGS, insist=True)


class NewStudyForm(PageForm, forms.ModelForm):
    trials = SettingsForm.base_fields["trials"]
    judgments = SettingsForm.base_fields["judgments"]

    class Meta:
        model = Study
        fields = ("slug", "pool")


class TextsForm(options_form(Texts)):  # type: ignore[misc]
    def __init__(self, study: Study, *args: Any) -> None:
        super().__init__(*args, initial=vars(whole_design(study).texts))
        for field in self.fields.values():
            field.disabled = not study.is_draft


class QuestionForm(options_form(Question)):  # type: ignore[misc]
    order = forms.IntegerField(required=False, help_text="Lower numbers come first on their page.")

    def clean(self) -> Any:
        if not self.errors:
            with as_form_error():
                build(Question, self.cleaned_data).check()
        return super().clean()


ConditionForms = forms.formset_factory(options_form(Condition), extra=0, can_delete=True)
QuestionForms = forms.formset_factory(QuestionForm, extra=0, can_delete=True)


class DesignForms:
    """One page: the settings, and a form for each condition and each question."""

    def __init__(self, study: Study, posted: Any = None) -> None:
        self.former = design = study.design
        questions = [vars(each) | {"order": ORDER_STEP * place} for place, each in enumerate(design.questions, 1)]
        self.settings = SettingsForm(posted, initial=design.settings())
        self.conditions = ConditionForms(posted, prefix="conditions", initial=list(map(vars, design.conditions)))
        self.questions = QuestionForms(posted, prefix="questions", initial=questions)

        in_pool = study.pool.articles.usable().exclude(source=HUMAN).values_list("source", flat=True).distinct()
        self.settings.fields["generators"] = forms.MultipleChoiceField(
            choices=[(name, name) for name in sorted({*in_pool, *design.block.generators})],
            required=False,
            widget=forms.CheckboxSelectMultiple,
            help_text="None ticked: all of them.",
        )

    def is_valid(self) -> bool:
        # A list, so that each part finds its errors.
        return all([self.settings.is_valid(), self.conditions.is_valid(), self.questions.is_valid()])

    def has_errors(self) -> bool:
        return self.settings.is_bound and not self.is_valid()

    def design(self) -> Design:
        questions = sorted(_kept(self.questions), key=lambda values: (values["page"], _place(values["order"])))
        design = replace(
            self.former.with_settings(**self.settings.cleaned_data),
            conditions=tuple(build(Condition, values) for values in _kept(self.conditions)),
            questions=tuple(build(Question, values) for values in questions),
        )
        return retranslated(design, self.former.language)


def _kept(formset: Any) -> Iterator[dict[str, Any]]:
    """The values of the forms that are neither deleted nor new and untouched."""
    deleted = formset.deleted_forms
    return (form.cleaned_data for form in formset if form not in deleted and form.cleaned_data)


def _place(order: int | None) -> float:
    return float("inf") if order is None else order
