"""The site's secret key, generated on first use and kept in the data folder."""

import secrets
from pathlib import Path

from filelock import FileLock


def secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    if not path.exists():
        # Web and worker processes start together on an empty folder and must agree on one key.
        with FileLock(folder / "setup.lock"):
            if not path.exists():
                draft = path.with_suffix(".new")
                draft.touch(mode=0o600)
                draft.write_text(secrets.token_urlsafe(50))
                draft.replace(path)
    return path.read_text()
