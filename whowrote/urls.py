from django.contrib import admin
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse
from django.urls import include, path
from django.views.generic import RedirectView

from whowrote.projects.token_page import api_token


def health(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return HttpResponse("The database does not answer.", status=503, content_type="text/plain")
    return HttpResponse("ok", content_type="text/plain")


admin.autodiscover()

urlpatterns = [
    path("s/", include("experiments.survey.urls")),
    path("healthz", health),
    path("api/", include("dashboard.api.urls")),
    path("admin/api-token/", api_token, name="api-token"),
    path("admin/", include("dashboard.urls")),
    path("admin/", include("results.urls")),
    path("admin/", include("experiments.urls")),
    path("admin/", include("generation.urls")),
    path("admin/", include("detectors.urls")),
    path("admin/", include("whowrote.articles.urls")),
    path("admin/", include("whowrote.jobs.urls")),
    path("admin/", admin.site.urls),
    path("", RedirectView.as_view(pattern_name="admin:index")),
]
