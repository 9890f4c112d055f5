from django.apps import AppConfig

from whowrote.jobs import kinds
from whowrote.projects import roles
from whowrote.web import routes


class GenerationConfig(AppConfig):
    name = "generation"

    def ready(self) -> None:
        routes.mount("admin/", "generation.urls")
        roles.grant_app(roles.RESEARCHER, self.label)

        kinds.register("tune", "generation.tuning.run_tuning", details_template="admin/job_details/tune.html")
        kinds.register("generate", "generation.runs.run_generation", details_template="admin/job_details/generate.html")
        kinds.register("generate-part", "generation.runs.run_part")
