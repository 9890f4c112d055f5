"""The outcome of slow work, kept in the cache folder under a digest of everything that it depends on."""

import hashlib
import json
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from django.conf import settings

from whowrote.server.whole_file import whole_file


class Kept:
    def __init__(self, kind: str, inputs: Any) -> None:
        digest = hashlib.sha256(json.dumps([version("whowrote"), inputs]).encode()).hexdigest()
        self.path = settings.CACHE / kind / f"{digest}.json"

    def exists(self) -> bool:
        return self.path.exists()

    def outcome(self, work: Callable[[], Any]) -> Any:
        if not self.exists():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with whole_file(self.path) as stream:
                stream.write(json.dumps(work()).encode())
        return json.loads(self.path.read_text())
