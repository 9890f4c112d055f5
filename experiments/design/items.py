"""The items that a study froze, without their bodies."""

from collections import defaultdict
from typing import NamedTuple

from django.db.models import QuerySet

from experiments.design.versions import design_of
from experiments.models import ItemText, Study
from experiments.trials.interface import TrialType
from whowrote.articles.models import Snapshot
from whowrote.articles.text.recipe import HUMAN


class ShownText(NamedTuple):
    key: str
    source: str
    story: str
    digest: str

    @property
    def is_machine(self) -> bool:
        return self.source != HUMAN


class ShownItem(NamedTuple):
    pk: int
    texts: tuple[ShownText, ...]
    keys: tuple[str, ...]
    story: str
    is_machine: bool
    generator: str
    """Empty if it has no machine text."""
    subject: str
    """The id of the article that it is about."""

    @classmethod
    def of(cls, pk: int, texts: tuple[ShownText, ...], trial_type: TrialType) -> "ShownItem":
        subject = trial_type.subject(texts)
        return cls(
            pk=pk,
            texts=texts,
            keys=tuple(text.key for text in texts),
            story=texts[0].story,
            is_machine=trial_type.is_machine(texts),
            generator=subject.source if subject.is_machine else "",
            subject=subject.key,
        )


def shown_items(study: Study) -> dict[int, ShownItem]:
    """Those that count, by their id."""
    places = ItemText.objects.filter(item__in=study.items.counted()).order_by("item", "place")
    texts = defaultdict(list)
    for item, *facts in places.values_list("item", *(f"snapshot__{name}" for name in ShownText._fields)):
        texts[item].append(ShownText(*facts))
    trial_type = design_of(study).trial_type
    return {pk: ShownItem.of(pk, tuple(shown), trial_type) for pk, shown in texts.items()}


def shown_snapshots(study: Study) -> QuerySet[Snapshot]:
    """The texts of the items that count."""
    return Snapshot.objects.filter(pk__in=ItemText.objects.filter(item__in=study.items.counted()).values("snapshot"))
