"""How a study is going."""

from collections import Counter
from statistics import median
from typing import Any

from django.db.models import OuterRef, Subquery
from django.utils import timezone

from experiments.assignment.places import cap_for, is_at_cap
from experiments.design.versions import design_of
from experiments.models import Cell, ItemText, Participant, Study
from experiments.models.participant import status_of

FLOW = ("started", "active", "finished", "dropped", "excluded", "screened out", "withdrawn")
LISTED_ARTICLES = 200


def participant_flow(study: Study) -> dict[str, dict[str, int]]:
    """For each condition, how many started and where each of them stands now."""
    flow = {name: dict.fromkeys(FLOW, 0) for name in design_of(study).condition_names}
    now = timezone.now()
    for condition, state, excluded, until in study.participants.values_list(
        "condition__name", "state", "excluded", "present_until"
    ):
        status = status_of(state, excluded).replace("_", " ")
        if status == "unfinished":
            status = "active" if until and until > now else "dropped"
        flow[condition]["started"] += 1
        flow[condition][status] += 1
    return flow


def progress_of(study: Study) -> dict[str, Any]:
    design, flow = design_of(study), participant_flow(study)
    target = design.quota.judgments
    cells = Cell.objects.filter(condition__study=study)
    coverage = Counter(cells.values_list("finished", flat=True))
    first_text = ItemText.objects.filter(item=OuterRef("item"), place=0).values("snapshot__key")
    neediest = cells.order_by("finished", "item").values(
        "finished", "condition__name", "generator", item__text__key=Subquery(first_text)
    )
    durations = [s for s in study.participants.counted().values_list("seconds", flat=True) if s is not None]
    gone = study.participants.filter(state=Participant.State.RUNNING, present_until__lte=timezone.now())
    left = Counter(
        (0, stage) if stage in ("background", "instructions") else (step, f"page {step}")
        for stage, step in gone.values_list("stage", "step")
    )
    return {
        "flow": flow,
        "totals": {name: sum(counts[name] for counts in flow.values()) for name in FLOW},
        "needed": design.needed,
        "cap": cap_for(study, design.needed),
        "at_cap": is_at_cap(study),
        "target": target,
        "judged": sum(min(count, target) * number for count, number in coverage.items()),
        "wanted": target * coverage.total(),
        "short": sum(number for count, number in coverage.items() if count < target),
        "coverage": sorted(coverage.items()),
        "cells": coverage.total(),
        "neediest": list(neediest[:LISTED_ARTICLES]),
        "median_minutes": median(durations) / 60 if durations else None,
        "left": [(place, count) for (_, place), count in sorted(left.items())],
    }
