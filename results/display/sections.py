"""What a results page holds, in order. The page, the report and the downloads all come from this."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from experiments.answers.anonymising import FEWEST_ALIKE
from experiments.progress import FLOW
from results.display import drawings
from results.display.tables import Column, Table, count, decimals, p_value, percent, points, tally
from whowrote.web.figures import Drawing

Results = Mapping[str, Any]
SHOWN_ARTICLES = 5

JUDGE, N = Column("Judge", "name"), Column("Verdicts", "n", count)
BALANCED = Column("Balanced accuracy", "balanced_accuracy", percent)
ACCURACY, AUROC = Column("Accuracy", "accuracy", percent), Column("AUROC", "auroc", decimals)
PER_CLASS = [
    Column(f"{header}, {side}", f"{side}.{key}", decimals)
    for side in ("human", "machine")
    for header, key in (("Precision", "precision"), ("Recall", "recall"), ("F1", "f1"))
]


@dataclass
class Section:
    name: str
    title: str
    text: str = ""
    tables: Sequence[Table] = ()
    drawing: Drawing | None = None
    notes: Sequence[str] = field(default_factory=list)

    @property
    def has_figure(self) -> bool:
        return self.drawing is not None


def study_sections(results: Results, model: Results) -> list[Section]:
    sections = [side_by_side(results)]
    if results["answers"]:
        sections += [
            *_tests(results),
            *_conditions(results),
            *_generators(results),
            *_people(results),
            _model(model),
            *_masking(results),
        ]
    sections += [*_curves(results), *_agreement(results), *_flow(results)]
    for section in sections:
        if section.drawing and results["simulated"]:
            section.drawing = drawings.marked_as_simulated(section.drawing)
    return sections


def pool_sections(results: Results) -> list[Section]:
    sections = [side_by_side(results), *_curves(results), *_generators(results)]
    for number, row in enumerate(results["attribution"], 1):
        text = (
            f"It names the right one of {len(row['sources'])} authors for {percent(row['accuracy'])} of the articles."
        )
        commonest = max(map(sum, row["confusion"])) / sum(map(sum, row["confusion"]))
        text += (
            f" Always naming the commonest would give {percent(commonest)}. Unlike the verdict, this guess "
            "favours common authors."
        )
        drawing = drawings.confusion(row["sources"], row["confusion"])
        sections.append(Section(f"attribution-{number}", f"Who wrote it, by {row['name']}", text, drawing=drawing))
    if results["robustness"]:
        quantiles = [
            Column(key.replace("_", " ").capitalize(), key, decimals)
            for key in list(results["robustness_quantiles"][0])[1:]
        ]
        tables = [
            Table("robustness-quantiles", [JUDGE, *quantiles], results["robustness_quantiles"]),
            Table("robustness", [JUDGE, Column("Test", "variant"), N, AUROC, BALANCED], results["robustness"]),
        ]
        text = (
            "AUROC over the texts as they are and their altered copies; then each test. An unseen generator was "
            "left out of the fit."
        )
        sections.append(Section("robustness", "Robustness", text, tables))
    return sections


def marks_of(row: Results) -> list[str]:
    marks = (
        [f"incomplete: it has not scored {row['missing']:,} of these texts as they stand"]
        if not row["complete"]
        else []
    )
    marks += ["added after the study was frozen"] if row.get("added_later") else []
    marks += ["the machine articles were selected to fool it"] if row.get("selected_against") else []
    return marks + ([f"abstained on {row['abstained']:,} texts"] if row.get("abstained") else [])


def _indecision(rows: Sequence[Results]) -> list[Column]:
    """The columns that a table needs once any of its judges is undecided."""
    if not any(row["undecided"] for row in rows):
        return []
    return [Column("Undecided", "undecided", percent), Column("Accuracy, decided", "accuracy_decided", percent)]


def side_by_side(results: Results) -> Section:
    strict = [
        Column(f"Caught at {rate}% false alarms", f"tpr_at_{rate}", percent) for rate in (1, 5) if "pool" in results
    ]
    rows = [row | {"marks": "; ".join(mark.partition(":")[0] for mark in marks_of(row))} for row in results["judges"]]
    columns = [JUDGE, N, BALANCED, ACCURACY, *_indecision(rows), AUROC, *strict, *PER_CLASS] + [
        Column("Note", "marks")
    ] * any(row["marks"] for row in rows)
    judges_by_note = defaultdict(list)
    for row in rows:
        for note in [*(f"{mark[0].upper()}{mark[1:]}." for mark in marks_of(row)), *row.get("notes", [])]:
            judges_by_note[note].append(row["name"])
    notes = [f"{', '.join(names)}: {note}" for note, names in judges_by_note.items()]
    drawn = [row for row in rows if row["balanced_accuracy"] is not None]
    text = (
        f"Every row is on the same texts, weighted to {results['machine_share']:.0%} machine articles. "
        "Small figures are 95% intervals that allow for differences between "
        f"stories{' and between participants' * ('answers' in results)}."
    )
    if _indecision(rows):
        text += " A tied majority, or a score of exactly 0.5, is undecided and counts as half right."
    if results.get("pan"):
        text += " In a pair, the class is that of the text shown first."
    return Section(
        "side-by-side",
        "Side by side",
        text,
        [Table("side-by-side", columns, rows)],
        drawings.rates(drawn, "name") if drawn else None,
        notes,
    )


def _tests(results: Results) -> Iterator[Section]:
    columns = [
        JUDGE,
        Column("p, against chance", "p_against_chance", p_value),
        Column("Points above the humans", "against_humans.difference", points),
        Column("p, against the humans", "against_humans.p", p_value),
        Column("d′", "d_prime", decimals),
        Column("Criterion", "criterion", decimals),
    ]
    text = "Tests of balanced accuracy, paired on the same articles. A criterion above 0 is a leaning towards “human”."
    yield Section(
        "tests",
        "Tests, sensitivity and bias",
        text,
        [Table("tests", columns, [row for row in results["judges"] if row["n"]])],
    )
    if results["pan"]:
        headers = {
            "roc_auc": "ROC-AUC",
            "brier": "1 - Brier",
            "c_at_1": "c@1",
            "f1": "F1",
            "f05u": "F0.5u",
            "mean": "Mean",
        }
        columns = [JUDGE, *(Column(header, key, decimals) for key, header in headers.items())]
        text = "These keep PAN's own rules, in which a score of exactly 0.5 is no answer."
        yield Section("pan", "PAN's metrics", text, [Table("pan", columns, results["pan"])])


def _conditions(results: Results) -> Iterator[Section]:
    if rows := results["by_condition"]:
        people = [row for row in rows if row["kind"] == "humans" and row["balanced_accuracy"] is not None]
        contrast = [
            Column("From", "a"),
            Column("To", "b"),
            Column("Points", "difference", points),
            Column("p, Holm", "p_adjusted", p_value),
        ]
        tables = [
            Table("contrasts", contrast, results["contrasts"]),
            Table(
                "by-condition", [Column("Condition", "condition"), JUDGE, N, BALANCED, *_indecision(rows), AUROC], rows
            ),
        ]
        text = "Contrasts in the humans' balanced accuracy, allowing for effects that vary by story."
        yield Section(
            "conditions",
            "By condition",
            text,
            tables,
            drawings.rates(people, "condition") if people else None,
        )


def _generators(results: Results) -> Iterator[Section]:
    if len({row["generator"] for row in results["by_generator"]}) > 1:
        columns = [
            Column("Generator", "generator"),
            JUDGE,
            N,
            Column("Caught", "recall", percent),
            BALANCED,
            *_indecision(results["by_generator"]),
            AUROC,
        ]
        text = "Each generator's articles against the human ones."
        yield Section("generators", "By generator", text, [Table("by-generator", columns, results["by_generator"])])


def _people(results: Results) -> Iterator[Section]:
    articles = [row for row in results["articles"] if row["n"]]
    ends = articles if len(articles) <= 2 * SHOWN_ARTICLES else articles[:SHOWN_ARTICLES] + articles[-SHOWN_ARTICLES:]
    table = Table("hardest-and-easiest", [Column("Article", "article"), Column("Source", "source"), N, ACCURACY], ends)
    yield Section(
        "articles",
        "Articles and participants",
        "The table has the hardest and the easiest articles.",
        [table],
        drawings.spread(articles, results["by_participant"]),
    )
    if rows := results["confidence"]:
        table = Table("confidence", [Column("Confidence", "confidence", count), N, ACCURACY], rows)
        drawing = drawings.trend(rows, "confidence", "accuracy", "confidence")
        yield Section(
            "confidence",
            "Confidence",
            "Whether people are right more often when they are sure.",
            [table],
            drawing,
        )
    if rows := results["flags"]:
        columns = [
            Column("Question", "question"),
            Column("Source", "source"),
            Column("Verdict", "verdict"),
            N,
            Column("Yes", "yes", percent),
        ]
        yield Section(
            "flags",
            "Error flags",
            "By who wrote the text, and by what the participant judged.",
            [Table("flags", columns, rows)],
            drawings.flags(rows),
        )
    if len(rows := results["crowd"]) > 1:
        table = Table("crowd", [Column("People", "size", count), BALANCED], rows)
        drawing = drawings.trend(rows, "size", "balanced_accuracy", "people who vote")
        yield Section(
            "crowd",
            "Crowds",
            "The majority of a random few of each article's judges. Odd numbers have no ties. Intervals are over "
            "stories alone.",
            [table],
            drawing,
        )
    if (slope := results["learning"]["slope"]) and slope["interval"]:
        low, high = (f"{100 * end:+.2f}" for end in slope["interval"])
        text = f"Accuracy changes by {100 * slope['difference']:+.2f} points per trial (95% interval {low} to {high})."
        if results["learning"]["n"] < results["answers"]:
            text += f" This is on the {results['learning']['n']:,} answers whose order is known."
        rows = results["learning"]["by_position"]
        table = Table("learning", [Column("Trial", "position", count), N, ACCURACY], rows)
        yield Section("learning", "Learning", text, [table], drawings.trend(rows, "position", "accuracy", "trial"))


def _model(model: Results) -> Section:
    if model["problem"]:
        return Section("model", "Mixed model", f"The model is not estimated. {model['problem']}", notes=model["notes"])
    columns = [Column("Term", "term"), Column("Estimate", "estimate", decimals), Column("SE", "se", decimals)]
    columns += [Column("Odds ratio", "odds_ratio", decimals), Column("p", "p", p_value)]
    intercepts = ", ".join(f"{row['group']} {row['sd']:.3f}" for row in model["random"])
    sentences = [
        f"Logistic, on {model['n']:,} answers: {model['formula']}.",
        f"Standard deviations of the intercepts: {intercepts}.",
    ]
    if model["slopes"]:
        slopes = ", ".join(f"{row['term']} by {row['group']} {row['sd']:.3f}" for row in model["slopes"])
        sentences.append(f"Of the random slopes: {slopes}.")
    if model["degrees_of_freedom"]:
        sentences.append(f"Tests and intervals use t with {model['degrees_of_freedom']:,} degrees of freedom.")
    table = Table("mixed-model", columns, model["terms"])
    return Section("model", "Mixed model", " ".join(sentences), [table], notes=model["notes"])


def _masking(results: Results) -> Iterator[Section]:
    masking = results["masking"]
    if masking["participants"]:
        text = (
            f"Background answers are masked for {masking['participants']:,} of {results['participants']:,} "
            f"participants, because fewer than {FEWEST_ALIKE} people share them. The CSV and the package have the "
            "same masks. A model with one of these questions as a term leaves out those for whom it is masked, and "
            "no other figure changes. The full data has no masks."
        )
        columns = [Column("Question", "question"), Column("Participants masked", "participants", count)]
        yield Section("masking", "What masking hides", text, [Table("masking", columns, masking["questions"])])


def _curves(results: Results) -> Iterator[Section]:
    if lines := {name: (own["false_positive_rate"], own["true_positive_rate"]) for name, own in results["roc"].items()}:
        drawing = drawings.curves(
            lines, [row["name"] for row in results["judges"]], "human texts called machine", "machine texts caught"
        )
        yield Section(
            "roc",
            "ROC curves",
            "The humans' curve comes from their confidence." * ("humans" in lines),
            drawing=drawing,
        )
    bins = {name: own for name, own in results["calibration"].items() if own}
    if lines := {
        name: ([row["p_machine"] for row in own], [row["machine"] for row in own]) for name, own in bins.items()
    }:
        drawing = drawings.curves(
            lines, [row["name"] for row in results["judges"]], "p_machine", "share that is machine, at equal odds"
        )
        yield Section("calibration", "Calibration", "On the diagonal, a score means what it says.", drawing=drawing)


def _agreement(results: Results) -> Iterator[Section]:
    if results["agreement"]:
        outcomes = {
            "both_right": "Both right",
            "only_a_right": "Only A right",
            "only_b_right": "Only B right",
            "both_wrong": "Both wrong",
        }
        columns = [Column("A", "a"), Column("B", "b"), Column("Cohen's kappa", "kappa", decimals)]
        columns += [Column(header, key, tally) for key, header in outcomes.items()]
        kappa = results["fleiss_kappa"]
        text = "Counts are articles, and an undecided verdict is half right and half wrong." + (
            "" if kappa is None else f" Among the participants, Fleiss' kappa is {kappa:.3f}."
        )
        yield Section(
            "agreement",
            "Agreement, and who fails where",
            text,
            [Table("agreement", columns, results["agreement"])],
        )


def _flow(results: Results) -> Iterator[Section]:
    rows = [{"condition": name} | counts for name, counts in results["flow"].items()]
    if any(row["started"] for row in rows):
        tables = [
            Table(
                "flow",
                [Column("Condition", "condition"), *(Column(key.capitalize(), key, count) for key in FLOW)],
                rows,
            )
        ]
        tables.append(Table("exclusions", [Column("Finishers", "participants"), N, BALANCED], results["exclusions"]))
        yield Section("flow", "Participant flow and exclusions", tables=tables)
