"""The site's secret key, generated on first use and kept in the data folder."""

import secrets
from pathlib import Path

from filelock import FileLock

from whowrote.server.whole_file import whole_file


def secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    if not path.exists():
        # Web and worker processes start together on an empty folder and must agree on one key.
        with FileLock(folder / "setup.lock"):
            if not path.exists():
                with whole_file(path) as stream:
                    stream.write(secrets.token_urlsafe(50).encode())
    return path.read_text()
