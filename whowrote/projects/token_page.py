"""The page on which an account makes and revokes its API token."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from rest_framework.authtoken.models import Token

from whowrote.projects.accounts import issue_token, revoke_tokens
from whowrote.web.pages import done, guarded, show

JUST_MADE = "api_token_just_made"


@guarded()
def api_token(request: HttpRequest) -> HttpResponse:
    account = request.user
    assert account.is_authenticated

    if request.method != "POST":
        token = Token.objects.filter(user=account).first()
        return show(
            request, "admin/api_token.html", "API", token=token, just_made=request.session.pop(JUST_MADE, False)
        )

    if "revoke" in request.POST:
        revoke_tokens([account])
        return done(request, "Your token is revoked.", "api-token")

    # The token is shown after a redirect, since reloading the answer to a POST would make another.
    issue_token(account)
    request.session[JUST_MADE] = True
    return redirect("api-token")
