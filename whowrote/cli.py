"""The `whowrote` command, which is Django's command line with our settings."""

import os

from django.core.management import execute_from_command_line


def main() -> None:
    # Assigned, not defaulted: a variable left over from another Django project must not win.
    os.environ["DJANGO_SETTINGS_MODULE"] = "whowrote.settings"
    execute_from_command_line()
