"""The figures that several questions draw. Colour never stands alone: marks, line styles or labels say the same."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any, NamedTuple

from results.statistics.estimates import Measure
from whowrote.web.figures import COLOURS, GREY, HUMAN_COLOUR, MACHINE_COLOUR, Drawing, short

PERCENT = "{x:.0%}"
MOST_TICKS = 17


class Dot(NamedTuple):
    label: str
    rate: Measure
    is_detector: bool = False


class Line(NamedTuple):
    xs: Sequence[float]
    ys: Sequence[float]


def balanced_accuracies(dots: Sequence[Dot]) -> Drawing | None:
    """A dot and an interval for each that has a value, against the line of chance."""
    dots = [dot for dot in dots if dot.rate.value is not None]
    if not dots:
        return None

    def draw(figure: Any) -> None:
        figure.set_figheight(0.9 + 0.36 * len(dots))
        axes = figure.subplots()
        for place, dot in enumerate(dots):
            colour, mark = (MACHINE_COLOUR, "s") if dot.is_detector else (HUMAN_COLOUR, "o")
            axes.plot(_ends(dot.rate), [place, place], color=colour, linewidth=2, alpha=0.6)
            axes.plot(dot.rate.value, place, mark, color=colour, markersize=7, clip_on=False)
            axes.text(1.03, place, f"{dot.rate.value:.1%}", va="center", transform=axes.get_yaxis_transform())
        axes.axvline(0.5, color=GREY, linestyle=":", linewidth=1)

        lowest = min(0.45, *(min(_ends(dot.rate)) for dot in dots))
        axes.set(
            xlim=(max(0, lowest - 0.03), 1),
            ylim=(len(dots) - 0.5, -0.5),
            xlabel="balanced accuracy (50% is chance)",
        )
        axes.set_yticks(range(len(dots)), [short(dot.label) for dot in dots])
        axes.xaxis.set_major_formatter(PERCENT)

    return draw


def trend(rates: Mapping[int, Measure], x_label: str, y_label: str) -> Drawing:
    def draw(figure: Any) -> None:
        axes = figure.subplots()
        xs = list(rates)
        lows, highs = zip(*map(_ends, rates.values()), strict=True)
        axes.vlines(xs, lows, highs, color=HUMAN_COLOUR, alpha=0.5, linewidth=2)
        axes.plot(xs, [rate.value for rate in rates.values()], "o-", color=HUMAN_COLOUR, clip_on=False)
        axes.axhline(0.5, color=GREY, linestyle=":", linewidth=1)

        axes.set(xlabel=x_label, ylabel=y_label, xticks=xs[:: 1 + len(xs) // MOST_TICKS])
        axes.yaxis.set_major_formatter(PERCENT)

    return draw


def unit_square(lines: Mapping[str, Line], judges: Sequence[str], x_label: str, y_label: str) -> Drawing:
    """With its diagonal. A judge's place among `judges` gives it the same look in every figure."""
    colours = dict(zip(judges, cycle(COLOURS), strict=False))
    styles = dict(zip(judges, cycle(["-", "--", "-."]), strict=False))

    def draw(figure: Any) -> None:
        figure.set_figheight(3.9 + 0.2 * (len(lines) // 3))
        axes = figure.subplots()
        axes.plot([0, 1], [0, 1], color=GREY, linestyle=":", linewidth=1)
        for name, (xs, ys) in lines.items():
            marker = "o" if len(xs) < 12 else ""
            axes.plot(xs, ys, styles[name], color=colours[name], marker=marker, markersize=4, label=short(name, 20))

        axes.set(xlabel=x_label, ylabel=y_label, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
        figure.legend(loc="outside lower center", ncols=3)

    return draw


def marked_as_simulated(drawing: Drawing) -> Drawing:
    def draw(figure: Any) -> None:
        drawing(figure)
        figure.suptitle("Simulated data", color=MACHINE_COLOUR, weight="bold")

    return draw


def _ends(rate: Measure) -> tuple[Any, Any]:
    return rate.interval or (rate.value, rate.value)
