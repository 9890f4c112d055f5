from django.apps import AppConfig

from whowrote.articles import dependents
from whowrote.jobs import kinds
from whowrote.projects import roles
from whowrote.web import routes


class DetectorsConfig(AppConfig):
    name = "detectors"

    def ready(self) -> None:
        from detectors.models import runs_on  # Models cannot be imported earlier.

        routes.mount("admin/", "detectors.urls")
        roles.grant_app(roles.RESEARCHER, self.label)
        dependents.register(runs_on)

        kinds.register("detect", "detectors.runs.run_detection")
        kinds.register("detect-part", "detectors.runs.run_part")
        kinds.register("apply", "detectors.saved.run_application")
        kinds.register("judge", "detectors.saved.run_judging")
        kinds.register("colour", "detectors.colouring.run_colouring", details_template="admin/job_details/colour.html")
