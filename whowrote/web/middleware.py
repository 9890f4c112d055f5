from collections.abc import Callable

from csp.constants import HEADER
from csp.middleware import CSPMiddleware
from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase

from whowrote.server.database import drop_if_lost
from whowrote.tables.reader import MAX_BYTES

FORM_BYTES = 2 * 2**20
UPLOAD_BYTES = 2 * MAX_BYTES + FORM_BYTES
"""An import can bring a truth file along."""

View = Callable[[HttpRequest], HttpResponse]


class SecurityPolicy(CSPMiddleware):
    """django-csp builds the policy anew for every response, even for one that has a policy already."""

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if HEADER in response:
            return response
        return super().process_response(request, response)


def limit_bodies(get_response: View) -> View:
    """Django would spool an upload of any size to disk before a view could refuse it."""

    def middleware(request: HttpRequest) -> HttpResponse:
        # Nobody who has not signed in has a file to send.
        signed_in = "HTTP_AUTHORIZATION" in request.META or settings.SESSION_COOKIE_NAME in request.COOKIES
        if is_larger(request, UPLOAD_BYTES if signed_in else FORM_BYTES):
            return too_large()
        return get_response(request)

    return middleware


def check_connection(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        drop_if_lost()
        return get_response(request)

    return middleware


def is_larger(request: HttpRequest, limit: int) -> bool:
    length = request.META.get("CONTENT_LENGTH", "")
    return length.isdecimal() and int(length) > limit


def too_large() -> HttpResponse:
    message = f"That is too large. A file can have {MAX_BYTES // 2**20} MB."
    return HttpResponse(message, content_type="text/plain", status=413)
