from typing import Any

from django import forms
from django.contrib import admin
from django.db import connection, models
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html

from experiments import studies
from experiments.answers.exclusions import FLAGS, overrule
from experiments.design.frozen import FROZEN_FIELDS
from experiments.forms import DesignForm, RulingForm
from experiments.models import Condition, Participant, Question, Study
from whowrote.projects.roles import EXPORT_FULL
from whowrote.web.listing import Listing, Page, filtered_by

SHORT_TEXTS: Any = {models.TextField: {"widget": forms.Textarea({"rows": 2})}}
NEW_STUDY = ("slug", "pool", "trials", "judgments")


class WhileDraft(admin.options.InlineModelAdmin):
    extra = 0
    classes = ("collapse",)
    formfield_overrides = SHORT_TEXTS

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return bool(obj and obj.is_draft) and request.user.has_perm("experiments.change_study")

    has_add_permission = has_delete_permission = has_change_permission


class Conditions(WhileDraft, admin.TabularInline):
    model = Condition
    fields = ("name", "show_headline", "practice_trials", "feedback")
    verbose_name_plural = "Conditions: each participant is in one"


class Questions(WhileDraft, admin.StackedInline):
    model = Question
    fields = (
        ("name", "page", "kind"),
        "label",
        "hint",
        "options",
        ("least", "most"),
        "screen_out",
        ("required", "identifying", "order"),
    )
    verbose_name_plural = "Questions"


@admin.register(Study)
class StudyAdmin(Page):
    form = DesignForm
    list_display = ("name", "pool", "status", "finished", "created_at")
    list_display_links = None
    list_select_related = ("pool",)
    actions = None
    empty_text = "A study shows a pool's articles to participants. A new one has the Danish paper's design."
    fieldsets = (
        (None, {"fields": ["trials", "judgments", "trial_type", "language"]}),
        (
            "Articles",
            {
                "classes": ["collapse"],
                "fields": ["article_count", "machine_share", "tell_share", "generators", "seed"],
            },
        ),
        (
            "Attention checks and exclusion",
            {
                "classes": ["collapse"],
                "fields": [
                    "attention_checks",
                    "exclude_for",
                    "allowed_failed_checks",
                    "speeding_seconds",
                    "allowed_tab_leaves",
                ],
            },
        ),
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet[Study]:
        found = super().get_queryset(request).exclude(purpose=Study.Purpose.PREVIEW)
        return found.annotate(
            counted=Count("participants", filter=Q(participants__state="finished", participants__excluded=False))
        ).order_by("-id")

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Any:
        study = super().get_object(request, object_id, from_field)
        if study and request.method == "POST" and connection.in_atomic_block:
            # Held until the form is saved, so that the study cannot open between the check and the change.
            study.lock()
        return study

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        return self.fieldsets if obj else [(None, {"fields": NEW_STUDY})]

    def get_inlines(self, request: HttpRequest, obj: Any = None) -> Any:
        return [Conditions, Questions] if obj else []

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_change_permission(request, obj) and (obj is None or obj.is_draft)

    def frame(self, request: HttpRequest, obj: Any = None) -> dict[str, Any]:
        return {"study": obj, "tab": "design", "title": "Design" if obj.is_draft else "Design, frozen"} if obj else {}

    def save_model(self, request: HttpRequest, obj: Study, form: Any, change: bool) -> None:
        if change:
            obj.save(update_fields=FROZEN_FIELDS)
        else:
            obj.pk = studies.create_study(**{name: form.cleaned_data[name] for name in NEW_STUDY}).pk

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        if "language" in form.changed_data:
            studies.retranslate(form.instance, form.initial["language"])

    def response_add(self, request: HttpRequest, obj: Study, post_url_continue: str | None = None) -> HttpResponse:
        return redirect(obj)

    def response_post_save_change(self, request: HttpRequest, obj: Study) -> Any:
        return redirect(obj)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        people = objs[0].participants.count() if objs[0].purpose == Study.Purpose.REAL else 0
        return [str(objs[0])], {}, set(), [f"The answers of {people:,} participants"] if people else []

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
        return list(Study.objects.exclude(purpose=Study.Purpose.PREVIEW).values_list("pk", "slug"))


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
        return ["=pseudonym", *["=panel_id"] * request.user.has_perm(EXPORT_FULL)]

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
