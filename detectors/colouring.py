"""GLTR's view of one article: each token coloured by how high a language model ranked it."""

from bisect import bisect_left
from typing import Any

from detectors.methods.zero_shot import model_names, readings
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
    return create_job("colour", title, article.pool, text=article.body, options=run.options if run else {})


def run_colouring(progress: Progress, text: str, options: dict[str, Any]) -> str:
    method = make_method("gltr", options, progress.job.pool.language, progress.report)
    ((reading,),) = readings(method.options, method.context, [text])
    (name,) = model_names(method.options, method.context)
    tokenizer = method.context.locate(name).tokenizer()
    spans = tokenizer(text, add_special_tokens=False, split_special_tokens=True, return_offsets_mapping=True)
    # Several tokens can share one character, and some tokenizers leave spaces out of their spans.
    ends = [0, *(end for _, end in spans["offset_mapping"])]
    ranks = reading["rank"].astype(int).tolist()
    progress.show(
        tokens=[
            [text[a:b], rank, bisect_left(RANKS, rank)]
            for a, b, rank in zip(ends, ends[1:], ranks, strict=False)
        ]
    )
    return f"{name} has {sum(rank <= RANKS[0] for rank in ranks) / len(ranks):.0%} of these tokens among its ten likeliest."
