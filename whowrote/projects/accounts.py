"""An account's first project, its API token, and the rule that a site keeps an administrator."""

from collections.abc import Collection, Iterable
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from rest_framework.authtoken.models import Token

from whowrote.errors import Refusal
from whowrote.projects.models import Project


def join_default_project(*, instance: User, created: bool, **kwargs: Any) -> None:
    """After an account is saved."""
    if created:
        Project.default().members.add(instance)


@transaction.atomic
def issue_token(account: User) -> Token:
    # The two requests of a double click take turns.
    User.objects.select_for_update().get(pk=account.pk)
    revoke_tokens([account])
    return Token.objects.create(user=account)


def revoke_tokens(accounts: Iterable[User]) -> int:
    revoked, _ = Token.objects.filter(user__in=accounts).delete()
    return revoked


def end_token_with_password(*, instance: User, update_fields: Collection[str] | None, **kwargs: Any) -> None:
    """Before an account is saved: whoever knew the old password could have made its token."""
    if instance.pk is None or (update_fields is not None and "password" not in update_fields):
        return

    # At sign-in Django may save a stronger hash of the same password. It then notes no new password.
    has_new_password = instance._password is not None  # type: ignore[attr-defined]
    is_rehash = update_fields is not None and not has_new_password and instance.has_usable_password()
    is_unchanged = User.objects.filter(pk=instance.pk, password=instance.password).exists()
    if not is_rehash and not is_unchanged:
        revoke_tokens([instance])


@transaction.atomic
def require_another_administrator(leaving: Iterable[User]) -> None:
    """Call it in the transaction that makes the change, so that two administrators cannot remove each other."""
    active = User.objects.filter(is_superuser=True, is_staff=True, is_active=True).order_by("pk")
    administrators = {account.pk for account in active.select_for_update() if account.has_usable_password()}
    if administrators and administrators <= {account.pk for account in leaving}:
        raise Refusal("That would leave the site without an administrator. Make another account one first.")
