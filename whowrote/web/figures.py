"""One look for every figure: colour-blind safe, with text that stays text."""

import base64
import contextlib
import io
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
"""Okabe and Ito's palette."""
HUMAN_COLOUR, MACHINE_COLOUR = COLOURS[:2]
GREY = "#6b7280"
WIDTH = 5.2
STYLE = {
    "font.size": 10,
    "font.family": "sans-serif",
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "whowrote",
    "pdf.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "legend.frameon": False,
    "legend.fontsize": 9,
}
CONTENT_TYPES = {"svg": "image/svg+xml", "pdf": "application/pdf"}

Drawing = Callable[[Any], None]
"""Draws on a matplotlib figure."""

# matplotlib's settings and font cache are global, and the server has several threads.
drawing_lock = threading.Lock()


def render(draw: Drawing, kind: str = "svg") -> bytes:
    with _figure() as figure:
        draw(figure)
        buffer = io.BytesIO()
        figure.savefig(buffer, format=kind, metadata={"Date" if kind == "svg" else "CreationDate": None})
    return buffer.getvalue()


def data_uri(draw: Drawing) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(render(draw)).decode()


def short(label: str, length: int = 26) -> str:
    """Without the control characters that XML forbids, or a first underscore, which hides a legend entry."""
    label = "".join(letter if letter.isprintable() else " " for letter in label).lstrip("_")
    return label if len(label) <= length else label[: length - 1] + "…"


def training_curves(curves: Sequence[Sequence[dict[str, Any]]]) -> Drawing:
    def draw(figure: Any) -> None:
        axes = figure.subplots()
        for loss, label, colour in (("training", "training loss", GREY), ("held_out", "held-out loss", HUMAN_COLOUR)):
            for number, curve in enumerate(curves):
                measured = [point for point in curve if point[loss] is not None]
                epochs = [point["epoch"] for point in measured]
                losses = [point[loss] for point in measured]
                axes.plot(epochs, losses, "o-", color=colour, label=label if number == 0 else None)
        axes.set(xlabel="epoch", xticks=range(max(map(len, curves))))
        axes.legend()

    return draw


@contextlib.contextmanager
def _figure() -> Iterator[Any]:
    # matplotlib takes half a second to import, and most commands draw nothing.
    import matplotlib
    from matplotlib.figure import Figure

    with drawing_lock, matplotlib.rc_context(STYLE), warnings.catch_warnings(action="ignore"):  # type: ignore[arg-type]
        yield Figure(figsize=(WIDTH, 3), layout="constrained")
