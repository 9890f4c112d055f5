"""The figures of the results. Colour never stands alone: marks, line styles or labels say the same."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np

from whowrote.web.figures import COLOURS, GREY, HUMAN_COLOUR, MACHINE_COLOUR, Drawing, short

Rows = Sequence[Mapping[str, Any]]
PERCENT = "{x:.0%}"


def rates(rows: Rows, label: str, key: str = "balanced_accuracy") -> Drawing:
    """A dot and an interval per row, against the line of chance."""

    def draw(figure: Any) -> None:
        figure.set_figheight(0.9 + 0.36 * len(rows))
        axes = figure.subplots()
        for place, row in enumerate(rows):
            machine = row.get("kind") == "detector"
            colour = MACHINE_COLOUR if machine else HUMAN_COLOUR
            axes.plot(row[f"{key}_interval"] or [row[key]] * 2, [place] * 2, color=colour, linewidth=2, alpha=0.6)
            axes.plot(row[key], place, "s" if machine else "o", color=colour, markersize=7, clip_on=False)
            axes.text(1.03, place, f"{row[key]:.1%}", va="center", transform=axes.get_yaxis_transform())
        axes.axvline(0.5, color=GREY, linestyle=":", linewidth=1)
        lowest = min(0.45, *((row[f"{key}_interval"] or [row[key]])[0] for row in rows))
        axes.set(
            xlim=(max(0, lowest - 0.03), 1),
            ylim=(len(rows) - 0.5, -0.5),
            xlabel="balanced accuracy (50% is chance)",
        )
        axes.set_yticks(range(len(rows)), [short(row[label]) for row in rows])
        axes.xaxis.set_major_formatter(PERCENT)

    return draw


def trend(rows: Rows, x: str, key: str, x_label: str) -> Drawing:
    def draw(figure: Any) -> None:
        axes = figure.subplots()
        xs = [row[x] for row in rows]
        low, high = np.array([row[f"{key}_interval"] or [row[key]] * 2 for row in rows]).T
        axes.vlines(xs, low, high, color=HUMAN_COLOUR, alpha=0.5, linewidth=2)
        axes.plot(xs, [row[key] for row in rows], "o-", color=HUMAN_COLOUR, clip_on=False)
        axes.axhline(0.5, color=GREY, linestyle=":", linewidth=1)
        axes.set(xlabel=x_label, ylabel=key.replace("_", " "), xticks=xs[:: 1 + len(xs) // 17])
        axes.yaxis.set_major_formatter(PERCENT)

    return draw


def curves(
    lines: Mapping[str, tuple[Sequence[float], Sequence[float]]], judges: Sequence[str], x_label: str, y_label: str
) -> Drawing:
    """On the unit square, with its diagonal. A judge's place among `judges` gives it the same look in every figure."""

    def draw(figure: Any) -> None:
        figure.set_figheight(3.9 + 0.2 * (len(lines) // 3))
        axes = figure.subplots()
        axes.plot([0, 1], [0, 1], color=GREY, linestyle=":", linewidth=1)
        looks = dict(zip(judges, zip(cycle(COLOURS), cycle(["-", "--", "-."])), strict=False))
        for name, (xs, ys) in lines.items():
            colour, style = looks[name]
            axes.plot(
                xs,
                ys,
                style,
                color=colour,
                marker="o" if len(xs) < 12 else "",
                markersize=4,
                label=short(name, 20),
            )
        axes.set(xlabel=x_label, ylabel=y_label, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
        figure.legend(loc="outside lower center", ncols=3)

    return draw


def spread(articles: Rows, participants: Rows) -> Drawing:
    def draw(figure: Any) -> None:
        left, right = figure.subplots(1, 2)
        bins = np.linspace(0, 1, 11) - 1e-9
        bins[-1] = 1
        sides = [
            [row["accuracy"] for row in articles if (row["source"] == "human") == human] for human in (True, False)
        ]
        left.hist(sides, bins, color=[HUMAN_COLOUR, MACHINE_COLOUR], hatch=["", "///"], label=["human", "machine"])
        left.set(ylabel="articles")
        right.hist(
            [row["accuracy"] for row in participants],
            bins,
            weights=[row["participants"] for row in participants],
            color=GREY,
            rwidth=0.9,
        )
        right.set(ylabel="participants")
        for axes in (left, right):
            axes.set(xlabel="right answers", xticks=[0, 0.5, 1])
            axes.xaxis.set_major_formatter(PERCENT)
            axes.yaxis.get_major_locator().set_params(integer=True)
        figure.legend(loc="outside upper left", ncols=2)

    return draw


def flags(rows: Rows) -> Drawing:
    def draw(figure: Any) -> None:
        names = list(dict.fromkeys(row["question"] for row in rows))
        figure.set_figheight(1 + 1.1 * len(names))
        axes = figure.subplots()
        for verdict, colour, hatch, shift in (
            ("human", HUMAN_COLOUR, "", -0.2),
            ("machine", MACHINE_COLOUR, "///", 0.2),
        ):
            own = [row for row in rows if row["verdict"] == verdict]
            places = [2 * names.index(row["question"]) + (row["source"] == "machine") + shift for row in own]
            axes.barh(
                places,
                [row["yes"] for row in own],
                0.38,
                color=colour,
                hatch=hatch,
                label=f"judged {verdict}",
            )
        axes.set_yticks(
            range(2 * len(names)),
            [f"{short(name)}\n{source} text" for name in names for source in ("human", "machine")],
        )
        axes.set(xlabel="answered yes", xlim=(0, 1))
        axes.invert_yaxis()
        axes.xaxis.set_major_formatter(PERCENT)
        figure.legend(loc="outside upper right", ncols=2)

    return draw


def confusion(sources: Sequence[str], counts: Sequence[Sequence[int]]) -> Drawing:
    """Each row sums to 100%."""

    def draw(figure: Any) -> None:
        figure.set_figheight(5)
        axes = figure.subplots()
        shares = np.array(counts) / np.maximum(1, np.sum(counts, axis=1, keepdims=True))
        axes.pcolormesh(*[np.arange(len(sources))] * 2, shares, cmap="Blues", vmin=0, vmax=1)
        for (row, column), share in np.ndenumerate(shares):
            if share >= 0.05:
                axes.text(
                    column,
                    row,
                    f"{100 * share:.0f}",
                    ha="center",
                    va="center",
                    size=7,
                    color="white" if share > 0.5 else "black",
                )
        labels = [short(source, 18) for source in sources]
        axes.set_xticks(range(len(sources)), labels, rotation=90, size=8)
        axes.set_yticks(range(len(sources)), labels, size=8)
        axes.set(xlabel="named author, % of the row", ylabel="true author")
        axes.invert_yaxis()

    return draw


def marked_as_simulated(drawing: Drawing) -> Drawing:
    def draw(figure: Any) -> None:
        drawing(figure)
        figure.suptitle("Simulated data", color=MACHINE_COLOUR, weight="bold")

    return draw
