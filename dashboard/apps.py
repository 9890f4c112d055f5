from django.apps import AppConfig

from whowrote.jobs import kinds
from whowrote.web import routes


class DashboardConfig(AppConfig):
    name = "dashboard"

    def ready(self) -> None:
        from dashboard.next_steps import AFTER_A_JOB  # Models cannot be imported earlier.

        routes.mount("admin/", "dashboard.urls")
        routes.mount("api/", "dashboard.api.urls")

        for kind, links in AFTER_A_JOB.items():
            kinds.offer_next_steps(kind, links)
