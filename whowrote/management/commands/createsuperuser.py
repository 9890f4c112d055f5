from django.contrib.auth.management.commands import createsuperuser

from whowrote import command


class Command(command.Command, createsuperuser.Command):
    """Django's own command, made to work on an empty data folder."""
