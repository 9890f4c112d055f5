from django.apps import AppConfig

from whowrote.jobs import kinds
from whowrote.projects import roles
from whowrote.web import routes


class ArticlesConfig(AppConfig):
    name = "whowrote.articles"

    def ready(self) -> None:
        routes.mount("admin/", "whowrote.articles.urls")
        roles.grant_app(roles.RESEARCHER, self.label)

        kinds.register("prepare", "whowrote.articles.preparing.run_preparation")
        kinds.register("audit", "whowrote.articles.auditing.run_audit")
        kinds.register("forecast", "whowrote.articles.fixing.run_forecast")
        kinds.register("fix", "whowrote.articles.fixing.run_fixing")
        kinds.register("undo", "whowrote.articles.fixing.run_undoing")
