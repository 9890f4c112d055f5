"""A study's design: planned from its settings while it is a draft, and fixed when it opens."""

import dataclasses
import json
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any

from django.utils import timezone

from experiments.assignment.dealing import Quota
from experiments.assignment.selection import Selection, Unit, Wish, select
from experiments.design.defaults import default_texts
from experiments.design.questions import CONFIDENCE, IMPORTED, Spec
from experiments.models import Cell, Item, Study
from whowrote.articles.models import Snapshot, digest_of
from whowrote.articles.preparing import shown_texts
from whowrote.articles.text.recipe import Text
from whowrote.errors import Refusal

FROZEN_FIELDS = (
    *("language", "trial_type", "trials", "machine_share", "judgments", "article_count", "generators"),
    *("selected_against", "tell_share", "seed", "attention_checks", "allowed_failed_checks"),
    *("speeding_seconds", "allowed_tab_leaves", "exclude_for"),
)
CONDITION_FIELDS = ("name", "show_headline", "practice_trials", "feedback")
TICK_BOXES = {"adult": "adult", "native": "native", "consent": "agree"}
"""Each box's field name, and the text that labels it."""


class Design:
    """The frozen design. Participants' pages and results read this, never the editable rows."""

    def __init__(self, stored: dict[str, Any]) -> None:
        self.settings, self.texts = stored["settings"], stored["texts"]
        self.articles_language: str = stored["articles_language"]
        self.overruled: dict[str, Any] | None = stored["overruled"]
        self.questions = [_as_read(Spec(**question)) for question in stored["questions"]]
        self.conditions = {condition["name"]: condition for condition in stored["conditions"]}
        quota = stored["quota"]
        strata = {(machine, generator): size for machine, generator, size in quota["strata"]}
        self.quota = Quota(quota["trials"], quota["judgments"], dict(quota["deck"]), strata)
        self.pairs: bool = self.settings["trial_type"] == "pair"
        self.consent_version = digest_of(self.texts["consent"], *(self.texts[key] for key in TICK_BOXES.values()))[:12]

    @property
    def needed(self) -> int:
        return self.quota.people * len(self.conditions)

    @property
    def confidence_points(self) -> int | None:
        return next((len(question.choices) for question in self.questions if question.name == CONFIDENCE), None)

    def questions_on(self, page: str) -> list[Spec]:
        return [question for question in self.questions if question.page == page]


def _as_read(question: Spec) -> Spec:
    """A stored design may call a column of words confidence. Its hash fixes that, so it is renamed only here."""
    is_scale = question.page == "trial" and question.choices and all(value.isdecimal() for value, _ in question.choices)
    if question.name != CONFIDENCE or is_scale:
        return question
    return dataclasses.replace(question, name=IMPORTED + CONFIDENCE, label=IMPORTED + CONFIDENCE)


def design_of(study: Study) -> Design:
    if not study.opened_at:
        raise Refusal(f"{study} is a draft. Open it, or import answers, first.")
    return cached_design(study.pk, study.opened_at)


@lru_cache(maxsize=64)
def cached_design(study_id: int, opened_at: datetime) -> Design:
    return Design(Study.objects.values_list("design", flat=True).get(pk=study_id) or {})


def texts_of(study: Study) -> dict[str, str]:
    if study.design:
        return study.design["texts"]
    return default_texts(study.language, study.pool.language, study.trial_type == "pair") | study.texts


def wish_of(study: Study) -> Wish:
    conditions = list(study.conditions.all())
    if not conditions:
        raise Refusal("A study needs at least one condition. Add one to its design.")
    return Wish(
        study.trials,
        study.machine_share,
        study.judgments,
        study.article_count,
        study.generators,
        pairs=study.trial_type == "pair",
        practice=max(condition.practice_trials for condition in conditions),
        feedback=any(condition.feedback for condition in conditions),
        seed=study.seed,
    )


def plan(study: Study) -> Selection:
    """What opening would take from the pool as it stands now."""
    texts = shown_texts(study.pool)
    if study.only_machine_articles is not None:
        allowed = set(study.only_machine_articles)
        texts = [text for text in texts if not text.is_machine or text.split != "test" or text.key in allowed]
    return select(texts, wish_of(study))


def frozen_selection(study: Study) -> Selection:
    def text(snapshot: Snapshot) -> Text:
        return Text(**{name: getattr(snapshot, name) for name in Snapshot.KEPT})

    units: dict[bool, list[Unit]] = {False: [], True: []}
    for item in study.items.select_related("text", "second").order_by("id"):
        units[item.practice].append(Unit(text(item.text), text(item.second) if item.second else None))
    return Selection(units[False], units[True], design_of(study).quota)


def freeze(study: Study, selection: Selection, state: str, overruled: dict[str, Any] | None = None) -> None:
    """Copy the texts and fix the design. Needs a transaction in which the study is locked."""
    units = [*selection.units, *selection.practice]
    texts = {text.key: text for unit in units for text in unit if text}
    snapshots = Snapshot.take(study.pool, texts.values(), binding=study.purpose == Study.Purpose.REAL)
    items = Item.objects.bulk_create(
        (
            Item(
                study=study,
                practice=index >= len(selection.units),
                text=snapshots[unit.text.key],
                second=snapshots[unit.second.key] if unit.second else None,
            )
            for index, unit in enumerate(units)
        ),
        batch_size=500,
    )
    Cell.objects.bulk_create(
        (
            Cell(
                condition=condition,
                item=item,
                machine=u.text.is_machine,
                generator=u.generator,
                story=u.text.story,
            )
            for condition in study.conditions.all()
            for item, u in zip(items, selection.units, strict=False)
        ),
        batch_size=500,
    )
    quota = selection.quota
    study.design = {
        "settings": {name: getattr(study, name) for name in FROZEN_FIELDS},
        "articles_language": study.pool.language,
        "texts": texts_of(study),
        "questions": [dataclasses.asdict(question.spec()) for question in study.questions.all()],
        "conditions": list(study.conditions.values(*CONDITION_FIELDS)),
        "quota": {
            "trials": quota.trials,
            "judgments": quota.judgments,
            "deck": sorted(map(list, quota.deck.items())),
            "strata": sorted([*stratum, size] for stratum, size in quota.strata.items()),
        },
        "articles": _digest_units(selection.units),
        "practice": _digest_units(selection.practice),
        "overruled": overruled,
    }
    study.design_hash = digest_of(design_json(study))
    study.state, study.opened_at = state, timezone.now()
    study.save()


def design_json(study: Study) -> str:
    """The file whose SHA-256 is the design's hash."""
    return json.dumps(study.design, indent=1, sort_keys=True) + "\n"


def _digest_units(units: Sequence[Unit]) -> str:
    texts = (text for unit in units for text in unit if text)
    return digest_of(*(digest_of(t.key, t.source, t.story, t.headline, t.subheading, t.body) for t in texts))
