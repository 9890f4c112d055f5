from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import Resolver404, get_resolver

from whowrote.tables.reader import MAX_BYTES

FORM_BYTES = 2 * 2**20
POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'"
)

View = Callable[[HttpRequest], HttpResponse]


def content_security_policy(get_response: View) -> View:
    """No inline script or style, and nothing from another site."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return middleware


def limit_bodies(get_response: View) -> View:
    """Django would spool an upload of any size to disk before a view could refuse it."""

    def middleware(request: HttpRequest) -> HttpResponse:
        given = request.META.get("CONTENT_LENGTH", "")
        # An import can bring a truth file along. Nobody who has not signed in has a file to send.
        signed_in = "HTTP_AUTHORIZATION" in request.META or settings.SESSION_COOKIE_NAME in request.COOKIES
        limit = 2 * MAX_BYTES + FORM_BYTES if signed_in and not request.path.startswith("/s/") else FORM_BYTES
        if given.isdecimal() and int(given) > limit:
            return HttpResponse(f"That is too large. A file can have {MAX_BYTES // 2**20} MB.", "text/plain", 413)
        return get_response(request)

    return middleware


def survey_shortcut(get_response: View) -> View:
    """Participants have no session, account or static file, so their pages skip the middleware below this one."""
    resolver = get_resolver("experiments.survey.urls")

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path_info.startswith("/s/"):
            try:
                match = resolver.resolve(request.path_info.removeprefix("/s"))
            except Resolver404:
                return get_response(request)
            return match.func(request, **match.kwargs)
        return get_response(request)

    return middleware
