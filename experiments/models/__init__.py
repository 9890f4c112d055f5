from experiments.models.item import Cell, Item, ItemText
from experiments.models.participant import FullDownload, Participant, Trial
from experiments.models.study import Arm, Exit, Study, Version

__all__ = ["Arm", "Cell", "Exit", "FullDownload", "Item", "ItemText", "Participant", "Study", "Trial", "Version"]
