import pytest
from django.test import Client

from tests.making import make_study

POLICY = {
    "default-src 'self'",
    "img-src 'self' data:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
}


@pytest.mark.parametrize(
    ("path", "status"),
    [("/s/study/", 200), ("/s/unknown/", 404), ("/s/study/no/such/page", 404), ("/admin/login/", 200), ("/api/", 401)],
)
def test_every_page_has_the_security_policy(db, path, status):
    make_study()
    response = Client().get(path)

    assert response.status_code == status
    assert set(response["Content-Security-Policy"].split("; ")) == POLICY


def test_the_policy_is_not_built_anew_for_a_participant(db, monkeypatch):
    make_study()
    monkeypatch.delattr("csp.middleware.build_policy")

    assert set(Client().get("/s/study/")["Content-Security-Policy"].split("; ")) == POLICY


@pytest.mark.parametrize("path", ["/s/study/", "/s/study/no/such/page"])
def test_signing_in_allows_no_large_body_in_the_survey(researcher, path):
    assert researcher.post(path, CONTENT_LENGTH=str(2**22)).status_code == 413
