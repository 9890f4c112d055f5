"""Accounts. Everybody who has one works in the admin, in the roles that they are given."""

from importlib import import_module
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, User
from django.http import HttpRequest
from rest_framework.authtoken.models import TokenProxy

# Tokens are made on the API page and shown once, so their own admin page goes.
import_module("rest_framework.authtoken.admin")
admin.site.unregister([User, Group, TokenProxy])

ROLES = "Researchers run studies. Analysts see results and anonymised exports. Full data adds panel ids and free text."


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin):
    list_display = ("username", "is_superuser", "is_active", "last_login")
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
