from django.apps import AppConfig, apps
from django.contrib.admin import apps as admin_apps
from django.db.models.signals import post_migrate, post_save, pre_migrate, pre_save

from whowrote.projects.roles import create_roles
from whowrote.server.upgrade import back_up_before_migrating, wipe_after_migrating


class GroundConfig(AppConfig):
    default = True
    name = "whowrote"

    def ready(self) -> None:
        from whowrote.projects import accounts  # Models cannot be imported earlier.

        pre_save.connect(accounts.end_token_with_password, sender=apps.get_model("auth", "User"))
        post_save.connect(accounts.join_default_project, sender=apps.get_model("auth", "User"))

        # The auth app is listed after ours, so by its turn our permissions exist.
        post_migrate.connect(create_roles, sender=apps.get_app_config("auth"))
        pre_migrate.connect(back_up_before_migrating, sender=apps.get_app_config("auth"))
        post_migrate.connect(wipe_after_migrating, sender=apps.get_app_config("auth"))


class AdminConfig(admin_apps.SimpleAdminConfig):
    """Admin modules load with the URLs, so a command does not pay for importing them."""

    default_site = "whowrote.web.site.AdminSite"
