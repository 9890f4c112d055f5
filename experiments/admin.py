from typing import Any

from django import forms
from django.contrib import admin
from django.db import models
from django.db.models import Count, Q, QuerySet
from django.http import Http404, HttpRequest
from django.template.defaultfilters import pluralize
from django.utils.html import format_html

from experiments import studies
from experiments.answers.exclusions import overrule
from experiments.design import views as design_views
from experiments.design.value import FLAGS
from experiments.forms import RulingForm
from experiments.models import Participant, Study, Trial
from experiments.permissions import EXPORT_FULL
from whowrote.web.listing import Listing, Page, filtered_by

SHORT_TEXTS: Any = {models.TextField: {"widget": forms.Textarea({"rows": 2})}}


@admin.register(Study)
class StudyAdmin(Page):
    list_display = ("name", "pool", "status", "finished", "created_at")
    list_display_links = None
    list_select_related = ("pool",)
    actions = None
    empty_text = "A study shows a pool's articles to participants. A new one has the Danish paper's design."

    def get_queryset(self, request: HttpRequest) -> QuerySet[Study]:
        found = super().get_queryset(request).exclude(purpose=Study.Purpose.PREVIEW)
        return found.annotate(
            counted=Count("participants", filter=Q(participants__state="finished", participants__excluded=False))
        ).order_by("-id")

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        return design_views.new_study(request)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        if not (study := self.get_object(request, object_id)):
            raise Http404
        return design_views.edit(request, study.pk)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        study = objs[0]
        if study.purpose != Study.Purpose.REAL:
            return [str(study)], {}, set(), []
        if live := study.participants.filter(imported_as="").count():
            return [str(study)], {}, set(), [f"The answers of {live:,} participant{pluralize(live)} who took part here"]
        imported = Trial.objects.filter(participant__study=study).count()
        return [str(study)], {"imported answers": f"{imported:,}"} if imported else {}, set(), []

    def delete_model(self, request: HttpRequest, obj: Study) -> None:
        studies.delete_study(obj)

    @admin.display(ordering="slug")
    def name(self, study: Study) -> str:
        return format_html('<a href="{}"><b>{}</b></a>', study.get_absolute_url(), study)

    def status(self, study: Study) -> str:
        state = study.state if study.purpose == Study.Purpose.REAL else study.purpose
        return format_html('<span class="badge {0}">{0}</span>', state)

    def finished(self, study: Any) -> int:
        return study.counted


class RealStudies(admin.RelatedFieldListFilter):
    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> Any:
        visible = Study.objects.visible_to(request.user)
        return list(visible.exclude(purpose=Study.Purpose.PREVIEW).values_list("pk", "slug"))


@admin.register(Participant)
class ParticipantAdmin(Listing):
    """No panel id stands beside a pseudonym here: that link is what “full data” means."""

    form = RulingForm
    list_display = ("pseudonym", "status", "condition", "flagged_for", "minutes", "device")
    list_filter = (("study", RealStudies), "state", "excluded")
    list_select_related = ("condition",)
    search_help_text = "A pseudonym, or with the Full data role a whole panel id."
    ordering = ("-id",)
    readonly_fields = ("status", "condition", "flagged_for", "minutes", "device", "consent_version")
    fields = (*readonly_fields, "ruling", "ruling_reason")
    formfield_overrides = SHORT_TEXTS
    empty_text = "Nobody yet. People appear here as soon as they consent."

    def get_queryset(self, request: HttpRequest) -> QuerySet[Participant]:
        return super().get_queryset(request).exclude(study__purpose=Study.Purpose.PREVIEW)

    def get_search_fields(self, request: HttpRequest) -> list[str]:
        return ["=pseudonym", "=panel_id"] if request.user.has_perm(EXPORT_FULL) else ["=pseudonym"]

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        # The admin would otherwise filter by any column, and so spell out a token or a panel id letter by letter.
        return lookup in ("study__id__exact", "state__exact", "excluded__exact")

    def frame(self, request: HttpRequest, obj: Any = None) -> dict[str, Any]:
        return {"study": obj.study if obj else filtered_by(request, Study, "study"), "tab": "participants"}

    def save_model(self, request: HttpRequest, obj: Participant, form: Any, change: bool) -> None:
        overrule(obj, obj.ruling, obj.ruling_reason)

    def flagged_for(self, participant: Participant) -> str:
        return ", ".join(FLAGS[flag].lower() for flag in participant.flags) or "-"

    def minutes(self, participant: Participant) -> str:
        return "-" if participant.seconds is None else f"{participant.seconds / 60:.1f}"
