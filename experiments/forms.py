from typing import Any

from django import forms

from experiments.models import Exit, Participant, Study
from whowrote.options.forms import options_form
from whowrote.tables.reading import Reading
from whowrote.web.forms import PageForm, TableField


class RecruitingForm(PageForm, forms.ModelForm):
    folded = ("id_parameter", "invitations", "barred")

    class Meta:
        model = Study
        fields = ("panel", "participant_cap", "id_parameter", "invitations", "barred")
        widgets = {"barred": forms.CheckboxSelectMultiple}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["barred"].queryset = Study.objects.filter(parent=None).exclude(pk=self.instance.pk)  # type: ignore[attr-defined]

    def save(self, commit: bool = True) -> Study:
        # These columns only: the study may close itself while this request runs.
        self.instance.save(update_fields=[name for name in self.Meta.fields if name != "barred"])
        # A bar that this account was not offered, since it cannot see that study, stays.
        not_offered = self.instance.barred.exclude(pk__in=self.fields["barred"].queryset)  # type: ignore[attr-defined]
        self.instance.barred.set([*self.cleaned_data["barred"], *not_offered])
        return self.instance


ExitForms = forms.inlineformset_factory(Study, Exit, fields=("code", "url"), extra=0, can_delete=False, edit_only=True)


class ResponsesForm(options_form(Reading)):  # type: ignore[misc]
    file = TableField(
        help_text="A row per answer, with the columns participant, article (its id) and answer (human or machine). "
        "It may also have position, condition, status, confidence and a column for each other question."
    )


class CopyForm(PageForm):
    name = Study._meta.get_field("slug").formfield()
    bar = forms.BooleanField(label="Bar people who took this study", initial=True, required=False)


class RulingForm(forms.ModelForm):
    ruling = forms.ChoiceField(choices=[("", "As the study's rules say"), *Participant.Ruling.choices], required=False)

    def clean(self) -> Any:
        if self.cleaned_data.get("ruling") and not self.cleaned_data.get("ruling_reason"):
            self.add_error("ruling_reason", "Give a reason. It is kept with the data.")
        return super().clean()
