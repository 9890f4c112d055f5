from experiments.models.participant import FullDownload, Participant, Trial
from experiments.models.study import Cell, Condition, Exit, Item, Question, Study

__all__ = ["Cell", "Condition", "Exit", "FullDownload", "Item", "Participant", "Question", "Study", "Trial"]
