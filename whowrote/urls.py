from django.contrib import admin
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse
from django.urls import include, path
from django.views.generic import RedirectView

from whowrote.projects.token_page import api_token
from whowrote.web.endpoints import endpoint_models
from whowrote.web.routes import MOUNTED


def health(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return HttpResponse("The database does not answer.", status=503, content_type="text/plain")
    return HttpResponse("ok", content_type="text/plain")


admin.autodiscover()

urlpatterns = [
    path("healthz", health),
    path("admin/api-token/", api_token, name="api-token"),
    path("admin/endpoints/models/", endpoint_models, name="endpoint-models"),
    *(path(prefix, include(module)) for module, prefix in MOUNTED.items()),
    # After the apps' own pages, since it answers every address that is left.
    path("admin/", admin.site.urls),
    path("", RedirectView.as_view(pattern_name="admin:index")),
]
