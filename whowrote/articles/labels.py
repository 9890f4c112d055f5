"""What the values of a file's source column mean, and which of them only the researcher can explain."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from whowrote.articles.columns import GENERATOR_COLUMNS, PART_COLUMN, Layout, is_export
from whowrote.articles.sources import MACHINE, is_code, is_unclear, label, means_a_machine, names_a_model, source_name
from whowrote.articles.text.recipe import HUMAN
from whowrote.errors import Refusal
from whowrote.tables.table import FileTable, quoted

SHOWN_VALUES = 15


@dataclass
class Labels:
    table: FileTable
    columns: Mapping[str, str]
    layout: Layout

    def counts(self) -> dict[str, int]:
        """Each value of the source column as first spelled, with its number of rows."""
        if self.layout.all_from or "source" not in self.columns or "body" not in self.columns:
            return {}
        counts: Counter[str] = Counter()
        spelled: dict[str, str] = {}
        for value, count in Counter(self.table.values(self.columns["source"])).items():
            counts[spelled.setdefault(label(value), value)] += count
        return dict(counts)

    def meanings(self, pool_sources: Collection[str]) -> dict[str, str]:
        """The source for each value as far as the file itself tells, and else nothing.

        A column that never says “human” may hold outlets or authors, unless its name or the value says otherwise.
        So may one called “source” that names a model, unless the file is laid out as our exports are.
        """
        values = list(self.counts())
        if shown := self._shown_by_generators(values):
            return shown

        column = self.columns.get("source")
        is_about_authorship = HUMAN in map(source_name, values) or (
            column in GENERATOR_COLUMNS and (len(values) == 1 or HUMAN in pool_sources)
        )
        if column == "source" and any(map(names_a_model, values)) and not is_export(self.table):
            is_about_authorship = False
        if column == PART_COLUMN:
            # A file or a sheet beside “human” can as well be called “batch 2”.
            is_about_authorship = False

        def is_plain(value: str) -> bool:
            return is_about_authorship or source_name(value) == HUMAN or means_a_machine(value) or value in pool_sources

        return {value: source_name(value) if is_plain(value) and not is_unclear(value) else "" for value in values}

    def sources(self, pool_sources: Collection[str]) -> dict[str, str]:
        """The source for each label. Which of 0 and 1 is human is asked, never guessed."""
        meanings = self.meanings(pool_sources)
        values = list(meanings)
        explained = {label(value): source_name(name) for value, name in self.layout.sources.items()}
        if strangers := explained.keys() - set(map(label, values)):
            present = quoted(values[:SHOWN_VALUES]) or "none"
            raise Refusal(f"No row has the source “{min(strangers)}”. The file has: {present}.")
        found = {label(value): explained.get(label(value)) or meanings[value] or source_name(value) for value in values}

        # Of a label's two values, one explains the other. Two outlets in a “source” column do not.
        if len(values) == 2 and len(explained) == 1:
            other = next(value for value in values if label(value) not in explained)
            if all(map(is_code, values)):
                return found | {label(other): MACHINE if HUMAN in explained.values() else HUMAN}
            is_a_label = self.columns["source"] not in ("source", PART_COLUMN)
            if HUMAN in explained.values() and is_a_label and not is_unclear(other):
                return found
        if unexplained := [value for value in values if not meanings[value] and label(value) not in explained]:
            raise Refusal(self._question(unexplained, values))
        return found

    def account(self) -> str:
        shown = {} if self.layout.sources else self._shown_by_generators(list(self.counts()))
        human = next((value for value, source in shown.items() if source == HUMAN), None)
        return f"“{human}” is taken for human, since only the other rows name a generator." if human else ""

    def _question(self, unexplained: list[str], values: list[str]) -> str:
        question = (
            f"The column “{self.columns['source']}” holds {quoted(unexplained[:SHOWN_VALUES])}. Say which value means "
            "human and what the others mean (on the command line: --source VALUE=human, VALUE=machine or "
            "VALUE=GENERATOR)."
        )
        generators = self._generators_by_label()
        for value in unexplained[:2]:
            if names := [name for name in generators[label(value)] if name]:
                question += f" Beside “{value}”, the column “{self.columns['generator']}” says {quoted(names[:3])}."
        if not any(map(is_unclear, unexplained)) and not any(map(means_a_machine, values)):
            question += (
                " If it says where the texts come from, choose no such column and say who wrote them all "
                "(on the command line: --source human)."
            )
        return question

    def _shown_by_generators(self, values: list[str]) -> dict[str, str]:
        """Of two codes, where every row of one names a generator and no row of the other does."""
        if len(values) != 2 or not all(map(is_code, values)):
            return {}
        generators = self._generators_by_label()
        for human, machine in (values, reversed(values)):
            named = generators[label(machine)]
            if list(generators[label(human)]) == [""] and "" not in named and any(map(means_a_machine, named)):
                return {value: HUMAN if value == human else MACHINE for value in values}
        return {}

    def _generators_by_label(self) -> dict[str, Counter[str]]:
        found: dict[str, Counter[str]] = defaultdict(Counter)
        if "generator" in self.columns:
            source, generator = self.columns["source"], self.columns["generator"]
            for (value, name), count in Counter((r.cells[source], r.cells[generator]) for r in self.table.rows).items():
                found[label(value)][name] += count
        return found
