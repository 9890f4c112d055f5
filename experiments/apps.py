from django.apps import AppConfig

from experiments.permissions import EXPORT_FULL, VIEW_RESULTS
from whowrote.articles import dependents
from whowrote.jobs import kinds
from whowrote.projects import roles
from whowrote.server import wiping
from whowrote.web import routes


class ExperimentsConfig(AppConfig):
    name = "experiments"

    def ready(self) -> None:
        from experiments.answers import erasing  # Models cannot be imported earlier.
        from experiments.dependents import studies_on

        routes.mount("s/", "experiments.survey.urls")
        routes.mount("admin/", "experiments.urls")
        dependents.register(studies_on)
        kinds.register("rehearse", "experiments.survey.rehearsal.run_rehearsal")

        roles.grant_app(roles.RESEARCHER, self.label, but_not=EXPORT_FULL)
        roles.grant(roles.ANALYST, VIEW_RESULTS)
        roles.grant(roles.FULL_DATA, EXPORT_FULL)

        wiping.copy_opened.connect(erasing.erase_in_copy)
        wiping.somebody_waiting.connect(erasing.is_somebody_answering)
