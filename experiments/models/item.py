from django.db import models

from experiments.design import questions
from experiments.design.value import MAIN, PRACTICE
from experiments.models.study import Arm, Study
from whowrote.articles.models import NAME_LENGTH, Snapshot


class ItemQuerySet(models.QuerySet["Item"]):
    def counted(self) -> "ItemQuerySet":
        return self.exclude(block=PRACTICE)

    def practice(self) -> "ItemQuerySet":
        return self.filter(block=PRACTICE)


class Item(models.Model):
    """What a trial shows: texts in an order."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="items")
    block = models.CharField(max_length=questions.NAME_LENGTH, default=MAIN)

    objects = ItemQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Item {self.pk}"


class ItemText(models.Model):
    item = models.ForeignKey(Item, models.CASCADE, related_name="places", db_index=False)
    place = models.PositiveSmallIntegerField()
    snapshot = models.ForeignKey(Snapshot, models.RESTRICT, related_name="places")

    class Meta:
        ordering = ["place"]
        constraints = [models.UniqueConstraint(fields=["item", "place"], name="one_text_per_place")]

    def __str__(self) -> str:
        return str(self.snapshot)


class Cell(models.Model):
    """An item in a condition, with its count of judgments by finishers who are not excluded."""

    condition = models.ForeignKey(Arm, models.CASCADE, related_name="cells", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="cells")
    machine = models.BooleanField()
    generator = models.CharField(max_length=NAME_LENGTH)
    story = models.CharField(max_length=NAME_LENGTH)
    finished = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["condition", "item"], name="one_cell_per_item")]
        indexes = [
            models.Index(fields=["condition", "generator", "finished", "item"], name="neediest_cells"),
            models.Index(fields=["condition", "finished"], name="short_cells"),
        ]

    def __str__(self) -> str:
        return f"{self.item} in {self.condition}"
