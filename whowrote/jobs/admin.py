from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.shortcuts import redirect
from django.utils.html import format_html

from whowrote.jobs.models import Job
from whowrote.web.listing import Listing


@admin.register(Job)
class JobAdmin(Listing):
    list_display = ("title", "status", "created_at")
    list_filter = ("state", "pool")
    empty_text = "Generation, tuning and detectors run as jobs. Start one from a pool."

    def get_queryset(self, request: HttpRequest) -> Any:
        return Job.objects.visible_to(request.user).wholes().defer("arguments", "details")

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        return redirect(self.get_object(request, object_id) or "admin:index")

    @admin.display(ordering="state")
    def status(self, job: Job) -> str:
        return format_html('<span class="badge {}">{}</span>', job.state, job.get_state_display())
