"""A study's design: planned against the pool while it is a draft, and frozen as a version when it opens."""

import json
from collections.abc import Iterable, Sequence

from django.utils import timezone

from experiments.assignment.selection import Demand, Selection, select
from experiments.design.defaults import written_out
from experiments.design.frozen import FrozenDesign, Overruling, StoredQuota
from experiments.design.value import PRACTICE, Design
from experiments.models import Arm, Cell, Item, ItemText, Study, Version
from experiments.trials.interface import ItemTexts
from whowrote.articles.models import Snapshot, digest_of
from whowrote.articles.preparing import shown_texts
from whowrote.articles.text.recipe import Text
from whowrote.errors import Refusal
from whowrote.options import as_plain

ROWS_PER_INSERT = 500


def design_of(study: Study) -> FrozenDesign:
    """Of its latest version, which is looked up each time. A participant's pages go by their own version."""
    return study.latest_version().design


def whole_design(study: Study) -> Design:
    """With every text written out, whether the study is a draft or not."""
    if study.is_draft:
        return written_out(study.design, study.pool)
    return design_of(study).thawed()


def plan(study: Study) -> Selection:
    """What opening would take from the pool as it stands now."""
    design, texts = study.design, shown_texts(study.pool)
    if not design.conditions:
        raise Refusal("A study needs at least one condition. Add one to its design.")
    block = design.block
    if allowed := set(block.only_machine_articles):
        texts = [text for text in texts if not text.is_machine or text.split != "test" or text.key in allowed]
    demand = Demand(
        trial_type=design.trial_type,
        trials=block.trials,
        share=block.share,
        judgments=block.judgments,
        articles=block.article_count,
        generators=block.generators,
        practice=max(condition.practice_trials for condition in design.conditions),
        feedback=any(condition.feedback for condition in design.conditions),
        seed=design.seed,
    )
    return select(texts, demand)


def frozen_selection(study: Study) -> Selection:
    def text_of(snapshot: Snapshot) -> Text:
        return Text(**{name: getattr(snapshot, name) for name in Snapshot.KEPT})

    def texts_of(items: Iterable[Item]) -> list[ItemTexts]:
        return [tuple(text_of(place.snapshot) for place in item.places.all()) for item in items]

    items = study.items.order_by("id").prefetch_related("places__snapshot")
    return Selection(texts_of(items.counted()), texts_of(items.practice()), design_of(study).quota)


def freeze(study: Study, selection: Selection, state: str, overruled: Overruling | None = None) -> None:
    """Copy the texts and store the first version. Needs a transaction in which the study is locked."""
    design = FrozenDesign(
        **vars(written_out(study.design, study.pool)),
        articles_language=study.pool.language,
        articles_kind=study.pool.kind,
        dealing=StoredQuota.of(selection.quota),
        articles_digest=_digest(selection.items),
        practice_digest=_digest(selection.practice),
        overruled=overruled,
    )
    plain = as_plain(design)
    document = json.dumps(plain, indent=1, sort_keys=True) + "\n"
    Version.objects.create(study=study, number=1, stored_design=plain, document=document, hash=digest_of(document))

    shown = {text.key: text for texts in (*selection.items, *selection.practice) for text in texts}
    snapshots = Snapshot.take(study.pool, shown.values(), binding=study.purpose == Study.Purpose.REAL)
    items = _store_items(study, design.block.name, selection.items, snapshots)
    _store_items(study, PRACTICE, selection.practice, snapshots)

    trial_type = design.trial_type
    for name in design.condition_names:
        arm = Arm.objects.create(study=study, name=name)
        cells = (
            Cell(
                condition=arm,
                item=item,
                machine=trial_type.is_machine(texts),
                generator=trial_type.generator(texts),
                story=texts[0].story,
            )
            for item, texts in zip(items, selection.items, strict=True)
        )
        Cell.objects.bulk_create(cells, batch_size=ROWS_PER_INSERT)

    study.state, study.opened_at = state, timezone.now()
    study.save(update_fields=["state", "opened_at", "stored_design"])


def _store_items(study: Study, block: str, items: Sequence[ItemTexts], snapshots: dict[str, Snapshot]) -> list[Item]:
    rows = Item.objects.bulk_create((Item(study=study, block=block) for _ in items), batch_size=ROWS_PER_INSERT)
    places = (
        ItemText(item=row, place=place, snapshot=snapshots[text.key])
        for row, texts in zip(rows, items, strict=True)
        for place, text in enumerate(texts)
    )
    ItemText.objects.bulk_create(places, batch_size=ROWS_PER_INSERT)
    return rows


def _digest(items: Sequence[ItemTexts]) -> str:
    texts = (text for item in items for text in item)
    return digest_of(
        *(digest_of(t.key, t.source, t.story, t.headline, t.subheading, t.body, str(t.given)) for t in texts)
    )
