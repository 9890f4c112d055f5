import os
from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application

from whowrote.server.wiping import start_wiper

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "whowrote.settings")
application = get_wsgi_application()
start_wiper()

# Loaded now, so that the first participant does not wait for them.
for module in (settings.ROOT_URLCONF, "scipy.optimize"):
    import_module(module)
