from django.apps import AppConfig

from whowrote.server import wiping


class ExperimentsConfig(AppConfig):
    name = "experiments"

    def ready(self) -> None:
        from experiments.answers import erasing  # Models cannot be imported earlier.

        wiping.copy_opened.connect(erasing.erase_in_copy)
        wiping.somebody_waiting.connect(erasing.is_somebody_answering)
