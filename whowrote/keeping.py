"""The outcome of slow work, kept in the cache folder under a digest of everything that it depends on."""

import hashlib
import json
import uuid
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from django.conf import settings


class Kept:
    def __init__(self, kind: str, inputs: Any) -> None:
        digest = hashlib.sha256(json.dumps([version("whowrote"), inputs]).encode()).hexdigest()
        self.path = settings.CACHE / kind / f"{digest}.json"

    def exists(self) -> bool:
        return self.path.exists()

    def outcome(self, work: Callable[[], Any]) -> Any:
        if not self.exists():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            draft = self.path.with_name(uuid.uuid4().hex)
            draft.write_text(json.dumps(work()))
            draft.replace(self.path)
        return json.loads(self.path.read_text())
