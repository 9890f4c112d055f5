"""Accounts. Everybody who has one works in the admin, in the roles that they are given."""

from importlib import import_module
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth import forms as auth_forms
from django.contrib.auth.models import Group, User
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.decorators import method_decorator
from rest_framework.authtoken.models import TokenProxy

from whowrote.errors import Refusal
from whowrote.projects.accounts import require_another_administrator, revoke_tokens
from whowrote.projects.models import Membership
from whowrote.web.pages import guarded

# Tokens are made on the API page and shown once, so their own admin page goes.
import_module("rest_framework.authtoken.admin")
admin.site.unregister([User, Group, TokenProxy])

ROLES = "Researchers run studies. Analysts see results and anonymised exports. Full data adds panel ids and free text."


class AccountForm(auth_forms.UserChangeForm):
    def clean(self) -> None:
        super().clean()
        if not (self.cleaned_data["is_superuser"] and self.cleaned_data["is_active"]):
            _validate_leaving(self, self.instance, "is_superuser")


class PasswordResetForm(auth_forms.AdminPasswordChangeForm):
    def clean(self) -> None:
        super().clean()
        if not self.cleaned_data["set_usable_password"]:
            _validate_leaving(self, self.user, "usable_password")


def _validate_leaving(form: forms.BaseForm, account: Any, field: str) -> None:
    try:
        require_another_administrator([account])
    except Refusal as refusal:
        form.add_error(field, refusal.for_a_page())


@admin.register(User)
@method_decorator(guarded(), "delete_view")
@method_decorator(guarded(), "changelist_view")
class UserAdmin(auth_admin.UserAdmin):
    form = AccountForm
    change_password_form = PasswordResetForm
    actions = ("revoke_api_tokens",)
    list_display = ("username", "is_superuser", "is_active", "last_login", "has_token")
    list_select_related = ("auth_token",)
    list_filter = ("groups",)
    filter_horizontal = ()
    fieldsets = ((None, {"fields": ["username", "password", "groups", "is_superuser", "is_active"]}),)
    add_fieldsets = ((None, {"fields": ["username", "password1", "password2", "groups"]}),)

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "groups":
            return db_field.formfield(label="Roles", help_text=ROLES, widget=forms.CheckboxSelectMultiple)
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.is_staff = True
        super().save_model(request, obj, form, change)

    @admin.display(description="API token", boolean=True)
    def has_token(self, account: User) -> bool:
        return hasattr(account, "auth_token")

    @admin.action(description="Revoke API tokens", permissions=["change"])
    def revoke_api_tokens(self, request: HttpRequest, accounts: QuerySet[User]) -> None:
        holders = list(accounts.filter(auth_token__isnull=False))
        revoke_tokens(holders)
        for account in holders:
            self.log_change(request, account, "Revoked the API token.")
        self.message_user(request, f"API tokens revoked: {len(holders)}.")

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        # Django lets a list be filtered by any related primary key, which would spell out a token.
        return not lookup.startswith("auth_token") and super().lookup_allowed(lookup, value, request)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """The accounts alone are named: Django would name a token by its key."""
        require_another_administrator(objs)
        _, counts, permissions_needed, protected = super().get_deleted_objects(objs, request)
        counts.pop(str(Membership._meta.verbose_name_plural), None)
        return [account.get_username() for account in objs], counts, permissions_needed, protected

    @transaction.atomic
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        require_another_administrator(queryset)
        super().delete_queryset(request, queryset)
