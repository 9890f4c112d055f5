"""API tokens end when they should and are shown once, and a site keeps an administrator."""

import re

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.test import Client
from rest_framework.authtoken.models import Token

from tests.making import command
from whowrote.server.datafolder import issue_password

pytestmark = pytest.mark.django_db

OLD, NEW = "the old password", "the new password"
PAGE, ACCOUNTS = "/admin/api-token/", "/admin/auth/user/"
NO_ADMINISTRATOR = "without an administrator"


class Administrator:
    def __init__(self, name):
        self.account = User.objects.create_superuser(name, password=OLD)
        self.page = f"{ACCOUNTS}{self.account.pk}/"
        self.key = Token.objects.create(user=self.account).key
        self.client = Client()
        self.client.force_login(self.account, "django.contrib.auth.backends.ModelBackend")

    def post(self, path, **data):
        return self.client.post(path, data, follow=True)

    def act_on(self, action, *others, **data):
        return self.post(ACCOUNTS, action=action, _selected_action=[other.account.pk for other in others], **data)


def works(key):
    return Client().get("/api/pools/", headers={"Authorization": f"Token {key}"}).status_code == 200


@pytest.fixture
def ann():
    return Administrator("ann")


@pytest.fixture
def bob():
    return Administrator("bob")


@pytest.mark.parametrize("way", ["own page", "reset", "disabled", "command", "demo"])
def test_a_token_ends_with_its_password(way, ann, bob, monkeypatch):
    assert works(ann.key)
    match way:
        case "own page":
            ann.post("/admin/password_change/", old_password=OLD, new_password1=NEW, new_password2=NEW)
        case "reset":
            bob.post(ann.page + "password/", password1=NEW, password2=NEW, usable_password="true")
        case "disabled":
            bob.post(ann.page + "password/", usable_password="false", **{"unset-password": "1"})
        case "command":
            monkeypatch.setattr("getpass.getpass", lambda prompt: NEW)
            command("changepassword", "ann")
        case "demo":
            issue_password("ann")
    assert not User.objects.get(username="ann").check_password(OLD)
    assert (works(ann.key), works(bob.key)) == (False, True)


def test_a_token_outlives_a_stronger_hash_an_edit_and_a_refused_change(ann, bob, settings):
    settings.PASSWORD_HASHERS = [*settings.PASSWORD_HASHERS, "django.contrib.auth.hashers.ScryptPasswordHasher"]
    User.objects.filter(username="ann").update(password=make_password(OLD, hasher="scrypt"))
    assert Client().post("/admin/login/", {"username": "ann", "password": OLD}).status_code == 302
    bob.post(ann.page + "change/", username="anna", is_superuser="on", is_active="on")
    bob.post(ann.page + "password/", password1=NEW, password2="mistyped", usable_password="true")
    assert User.objects.get(username="anna").password.startswith("md5$")
    assert works(ann.key)


def test_a_new_token_is_shown_once_and_a_reload_makes_no_other(ann):
    made = ann.post(PAGE)
    (key,) = re.findall(r"Authorization: Token (\w+)", made.text)
    reloaded = ann.client.generic(made.request["REQUEST_METHOD"], made.request["PATH_INFO"])
    assert key not in reloaded.text
    assert (works(ann.key), works(key)) == (False, True)


def test_an_owner_revokes_their_token(ann, bob):
    assert "You have no token" in ann.post(PAGE, revoke="").text
    assert list(Token.objects.values_list("key", flat=True)) == [bob.key]


def test_an_administrator_revokes_a_token_and_a_researcher_cannot(ann, bob, researcher):
    researcher.post(ACCOUNTS, {"action": "revoke_api_tokens", "_selected_action": [ann.account.pk]})
    assert works(ann.key)
    bob.act_on("revoke_api_tokens", ann)
    assert (works(ann.key), works(bob.key)) == (False, True)
    assert "Revoked the API token" in bob.client.get(ann.page + "history/").text


def test_no_page_and_no_history_prints_a_token(ann, bob):
    paths = [PAGE, ACCOUNTS, *(ann.page + page for page in ("change/", "history/", "password/", "delete/"))]
    pages = [bob.client.get(path) for path in paths]
    pages += [bob.act_on("delete_selected", ann), bob.act_on("delete_selected", ann, post="yes")]
    assert {page.status_code for page in pages} == {200}
    printed = " ".join(page.text for page in pages) + str(list(LogEntry.objects.values()))
    assert ann.key not in printed
    assert bob.key not in printed
    assert not works(ann.key)


@pytest.mark.parametrize("lookup", ["auth_token__key__startswith", "auth_token__pk__gt", "auth_token__gt"])
def test_the_account_list_cannot_be_made_to_spell_out_a_token(ann, lookup):
    assert ann.client.get(ACCOUNTS, {lookup: ann.key[0]}).status_code == 400


WAYS_TO_LEAVE = {
    "drop the rights": lambda who: who.post(who.page + "change/", username="ann", is_active="on"),
    "deactivate": lambda who: who.post(who.page + "change/", username="ann", is_superuser="on"),
    "delete": lambda who: who.post(who.page + "delete/", post="yes"),
    "delete in bulk": lambda who: who.act_on("delete_selected", who, post="yes"),
    "disable the password": lambda who: who.post(
        who.page + "password/", usable_password="false", **{"unset-password": "1"}
    ),
}


def can_administer(name):
    account = User.objects.filter(username=name, is_superuser=True, is_active=True).first()
    return account is not None and account.has_usable_password()


@pytest.mark.parametrize("way", WAYS_TO_LEAVE)
def test_the_last_administrator_stays_until_there_is_another(way, ann):
    User.objects.create_superuser("inactive", password=OLD, is_active=False)
    User.objects.create_superuser("no password")
    answer = WAYS_TO_LEAVE[way](ann)
    assert can_administer("ann")
    assert NO_ADMINISTRATOR in answer.text

    Administrator("bob")
    WAYS_TO_LEAVE[way](ann)
    assert not can_administer("ann")


def test_all_administrators_cannot_be_deleted_together(ann, bob):
    answer = ann.act_on("delete_selected", ann, bob, post="yes")
    assert (User.objects.count(), LogEntry.objects.count()) == (2, 0)
    assert NO_ADMINISTRATOR in answer.text
