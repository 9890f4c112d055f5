"""Choosing an endpoint that the operator set up, and a model from its list."""

import json

from django import forms
from django.core.cache import cache
from django.http import HttpRequest, JsonResponse
from django.urls import reverse

from whowrote.endpoints.addresses import configured_keys
from whowrote.endpoints.connection import connect
from whowrote.errors import Refusal
from whowrote.options.forms import SeveralField
from whowrote.web.pages import guarded

LIST_KEPT_SECONDS = 300
FAILURE_KEPT_SECONDS = 15


def offer_endpoints(form: forms.Form, *, without: str) -> None:
    """Has endpoints.js turn `base_url` into a choice, in front of `model`. `without` names the choice of none.

    The script fetches the lists of models, so the page never waits for an endpoint.
    """
    names = [name for name in form.fields if name != "base_url"]
    names.insert(names.index("model"), "base_url")
    form.order_fields(names)

    form.fields["base_url"].widget.attrs |= {
        "data-endpoints": json.dumps(list(configured_keys())),
        "data-without": without,
        "data-models": reverse("endpoint-models"),
    }
    if isinstance(form.fields["model"], SeveralField):
        form.fields["model"].widget.attrs["data-several"] = True


@guarded("jobs.add_job")
def endpoint_models(request: HttpRequest) -> JsonResponse:
    base_url = request.GET.get("base_url", "").rstrip("/")
    if base_url not in configured_keys():
        return JsonResponse({"models": [], "problem": "Only an endpoint that is set up is asked for its models."})

    cache_key = f"models-at-{base_url}"
    listing = cache.get(cache_key)
    if listing is None:
        try:
            with connect(base_url) as connection:
                listing = {"models": sorted(connection.list_models()), "problem": ""}
        except Refusal as refusal:
            listing = {"models": [], "problem": str(refusal)}
        cache.set(cache_key, listing, FAILURE_KEPT_SECONDS if listing["problem"] else LIST_KEPT_SECONDS)
    return JsonResponse(listing)
