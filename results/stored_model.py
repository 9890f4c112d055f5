"""A mixed model's fit, kept under a digest of the exact data that it was fitted to."""

import hashlib
import json
import uuid
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from django.conf import settings

from results.statistics.mixed import MOST_CROSSED, crossed_size, fit_mixed_model, no_model, ordered_levels

QUICK_ANSWERS, QUICK_CROSSED = 20_000, 200


class StoredModel:
    def __init__(
        self,
        correct: np.ndarray,
        factors: Mapping[str, Sequence[Any]],
        groups: Mapping[str, np.ndarray],
        first: Mapping[str, Sequence[str]],
    ) -> None:
        self.arguments = correct, factors, groups, first
        data = [correct.tolist(), factors, {name: own.tolist() for name, own in groups.items()}, first]
        self.path = settings.CACHE / "mixed-models" / f"{hashlib.sha256(json.dumps(data).encode()).hexdigest()}.json"
        size = crossed_size(groups)
        self.slow = size <= MOST_CROSSED and (len(correct) > QUICK_ANSWERS or size > QUICK_CROSSED)

    def levels(self) -> dict[str, list[Any]]:
        return ordered_levels(self.arguments[1], self.arguments[3])

    def result(self, *, patient: bool) -> dict[str, Any]:
        if not self.path.exists():
            if self.slow and not patient:
                return no_model("A model of this size is fitted by a worker, when you ask for it.") | {"waiting": True}
            self.path.parent.mkdir(parents=True, exist_ok=True)
            draft = self.path.with_name(uuid.uuid4().hex)
            draft.write_text(json.dumps(fit_mixed_model(*self.arguments)))
            draft.replace(self.path)
        return json.loads(self.path.read_text())
