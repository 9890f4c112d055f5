"""GLTR's view of one article: each token coloured by how high a language model ranked it."""

from bisect import bisect_left
from typing import Any

from detectors.methods.zero_shot import model_names, readings, token_pieces
from detectors.runs import make_method
from whowrote.articles.models import Article
from whowrote.errors import Refusal
from whowrote.jobs.models import Job
from whowrote.jobs.queue import create_job
from whowrote.jobs.running import Progress

RANKS = (10, 100, 1000)


def start_colouring(article: Article) -> Job:
    """With the model of the pool's latest GLTR run, or else the default one."""
    if not article.body:
        raise Refusal("This article has no text to colour.")
    run = article.pool.detector_runs.filter(method="gltr").last()
    title = f"Colour the words of {article}"
    if run is None:
        return create_job("colour", title, article.pool, needs_model=True, text=article.body, options={})
    options = run.options | run.model_names
    return create_job(
        "colour", title, article.pool, needs_model=True, text=article.body, options=options, revisions=run.revisions
    )


def run_colouring(
    progress: Progress, text: str, options: dict[str, Any], revisions: dict[str, str] | None = None
) -> str:
    method = make_method("gltr", options, progress.job.pool.language, progress.report, revisions)
    ((reading,),) = readings(method.options, method.context, [text])
    (name,) = model_names(method.options, method.context)
    (pieces,) = token_pieces(name, method.context, [text])
    ranks = reading["rank"].astype(int).tolist()
    progress.show(tokens=[[piece, rank, bisect_left(RANKS, rank)] for piece, rank in zip(pieces, ranks, strict=True)])

    likely = [rank for rank in ranks if rank <= RANKS[0]]
    return f"{name} has {len(likely) / len(ranks):.0%} of these tokens among its ten likeliest."
