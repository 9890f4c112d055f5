"""The `whowrote` command, which is Django's command line with our settings."""

import os
import sys

from django.core.management import execute_from_command_line


def main() -> None:
    # Assigned, not defaulted: a variable left over from another Django project must not win.
    os.environ["DJANGO_SETTINGS_MODULE"] = "whowrote.settings"
    # A message can quote a file's words, which an older terminal's encoding may lack.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    execute_from_command_line()
