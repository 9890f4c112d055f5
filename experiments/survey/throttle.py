"""A limit on new runs per address. The address is hashed with a key and kept in memory only."""

from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from whowrote.web.address import client_address

PERIOD_SECONDS = 600


def too_many_runs(request: HttpRequest) -> bool:
    key = salted_hmac("new runs", client_address(request)).hexdigest()
    cache.add(key, 0, PERIOD_SECONDS)
    try:
        return cache.incr(key) > settings.RUNS_PER_ADDRESS
    except ValueError:  # The period ended between the two calls.
        return False
