"""The product's settings, on a data folder that is thrown away. DATABASE_URL and REDIS_URL still count."""

import atexit
import os
import shutil
import tempfile

os.environ["WHOWROTE_DATA"] = tempfile.mkdtemp(prefix="whowrote-test-")
atexit.register(shutil.rmtree, os.environ["WHOWROTE_DATA"], ignore_errors=True)

from whowrote.settings import *  # noqa: E402, F403
from whowrote.settings import DATA, DATABASES  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Jobs of in-process tests are run by the test itself. Tests of the queue start a site of their own.
BROKER_URL = "memory://"
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, so that threads meet the locking that a real site has.
    DATABASES["default"]["TEST"] = {"NAME": DATA / "test.sqlite3"}
