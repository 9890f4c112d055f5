from django.apps import AppConfig

from whowrote.jobs import kinds
from whowrote.web import routes


class ResultsConfig(AppConfig):
    name = "results"

    def ready(self) -> None:
        routes.mount("admin/", "results.urls")

        kinds.register("plan", "results.planning.run_planning", details_template="admin/job_details/plan.html")
        kinds.register("model", "results.fitting.run_fitting")
