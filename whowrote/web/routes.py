"""Where each app's pages are. An app mounts its URL modules when it is ready."""

MOUNTED: dict[str, str] = {}
"""The prefix of each module, by its dotted path."""


def mount(prefix: str, module: str) -> None:
    MOUNTED[module] = prefix
