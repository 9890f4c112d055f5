"""The ground: settings, URLs, command line and the Celery app."""
