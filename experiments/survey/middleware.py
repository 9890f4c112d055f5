"""The short way to a participant's page."""

from csp.constants import HEADER
from csp.utils import build_policy
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.urls import Resolver404, get_resolver

from whowrote.server.database import drop_if_lost
from whowrote.web.middleware import FORM_BYTES, View, is_larger, too_large


def shortcut(get_response: View) -> View:
    """Participants have no session, account or upload, so their pages skip the middleware below this one."""
    resolver = get_resolver("experiments.survey.urls")
    policy = build_policy()

    def middleware(request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith("/s/"):
            return get_response(request)
        if is_larger(request, FORM_BYTES):
            return too_large()

        try:
            match = resolver.resolve(request.path_info.removeprefix("/s"))
        except Resolver404:
            return get_response(request)

        try:
            response = match.func(request, **match.kwargs)
        except (OperationalError, InterfaceError):
            if not drop_if_lost():
                raise
            # Every step of the survey is safe to send twice.
            response = match.func(request, **match.kwargs)
        response.headers.setdefault(HEADER, policy)
        return response

    return middleware
