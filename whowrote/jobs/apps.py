from django.apps import AppConfig

from whowrote.projects import roles
from whowrote.web import routes


class JobsConfig(AppConfig):
    name = "whowrote.jobs"

    def ready(self) -> None:
        routes.mount("admin/", "whowrote.jobs.urls")
        roles.grant_app(roles.RESEARCHER, self.label)
