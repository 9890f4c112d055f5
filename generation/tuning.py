"""Tuning a generator on a pool's fine-tune split, here or at another provider."""

import dataclasses
import json
import random
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction

from generation import prompts
from generation.models import TunedModel
from generation.options import TuningOptions
from generation.planning import OPENING_WORDS
from whowrote.articles.languages import language_name
from whowrote.articles.models import Pool, digest_of
from whowrote.articles.text.bodies import clean
from whowrote.articles.text.matching import Layout
from whowrote.articles.text.recipe import HUMAN, Text, Way
from whowrote.articles.text.sentences import count_words
from whowrote.articles.text.units import split_opening
from whowrote.errors import Refusal
from whowrote.jobs.models import Job
from whowrote.jobs.queue import create_job
from whowrote.jobs.running import Progress
from whowrote.neural.curves import Curve, best_epoch
from whowrote.options import build

FEWEST_ARTICLES = 5
HELD_OUT = 0.1


def tuning_texts(pool: Pool) -> list[Text]:
    texts = pool.articles.usable().filter(split="finetune", source=HUMAN).texts()
    if len(texts) < FEWEST_ARTICLES:
        raise Refusal(
            f"Tuning needs at least {FEWEST_ARTICLES} human articles in the fine-tune split, and {pool} has "
            f"{len(texts)}. Split the pool first."
        )
    return texts


def examples(pool: Pool, texts: list[Text], chat: bool) -> list[tuple[str, str]]:
    """Prompts, as generation will write them, with the text that should follow each."""
    kind = pool.text_kind
    way = Way.HEADLINE if all(text.headline for text in texts) else Way.OPENING
    pairs = []
    for text in texts:
        opening, _ = clean(text, pool.recipe, pool.language)
        body = text.body[text.given :]
        if way is Way.HEADLINE:
            opening, body = "", opening + body
        elif not opening:
            opening, body = split_opening(body, kind, pool.language, OPENING_WORDS)
        fields = {
            "headline": text.headline,
            "subheading": text.subheading,
            "opening": prompts.as_lead(opening, kind),
            "words": str(count_words(body)),
            "layout": prompts.describe_layout(Layout.of(body, kind), kind),
            "language": language_name(pool.language),
        }
        pairs.append((prompts.fill(prompts.template_for(way, kind, chat), fields), body))
    return pairs


def training_lines(pool: Pool) -> Iterator[str]:
    """JSON Lines in the chat format that providers of fine-tuning take. What is handed out counts as tuned on."""
    with transaction.atomic():
        pool.lock()
        texts = tuning_texts(pool)
        _mark_tuned_on(pool, texts)
    for prompt, body in examples(pool, texts, chat=True):
        messages = [{"role": "user", "content": prompt}, {"role": "assistant", "content": body}]
        yield json.dumps({"messages": messages}) + "\n"


def start_tuning(pool: Pool, options: TuningOptions) -> Job:
    if not re.fullmatch(r"[A-Za-z0-9][\w-]{0,99}", options.name, re.ASCII):
        raise Refusal("The name can hold only letters, digits and hyphens.")
    underway = Job.objects.unfinished().filter(kind="tune", arguments__options__name=options.name)
    if (settings.MODELS / options.name).exists() or underway.exists():
        raise Refusal(f"There is already a model named {options.name}. Choose another name.")
    tuning_texts(pool)
    return create_job(
        "tune", f"Tune {options.name} on {pool}", pool, needs_model=True, options=dataclasses.asdict(options)
    )


def run_tuning(progress: Progress, options: dict[str, Any]) -> str:
    # torch is an extra, and the web process never loads it.
    from generation.backends.finetuning import fine_tune
    from whowrote.neural.loading import locate
    from whowrote.neural.training import Schedule

    pool = progress.job.pool
    given = build(TuningOptions, options)
    if (settings.MODELS / given.name).exists():
        raise Refusal(f"There is already a model named {given.name}.")

    texts = tuning_texts(pool)
    random.Random(given.seed).shuffle(texts)
    held_out = max(1, round(HELD_OUT * len(texts)))

    progress.report(0, f"Loading {given.model}")
    base = locate(given.model, settings.MODELS)
    workshop = settings.MODELS / ".tuning" / str(progress.job.pk)
    _open_workshop(workshop, digest_of(base.revision, json.dumps(examples(pool, texts, chat=True))))

    def split_examples(chat: bool) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
        pairs = examples(pool, texts, chat)
        return pairs[held_out:], pairs[:held_out]

    def report(fraction: float, curve: Curve) -> None:
        progress.report(fraction, f"Epoch {len(curve)} of {given.epochs}, held-out loss {curve[-1]['held_out']:.3f}")
        if curve != progress.job.details.get("curve"):
            _require_still_set_aside(pool, texts)
            progress.show(curve=list(curve))

    rate = given.learning_rate or (5e-4 if given.method == "lora" else 5e-5)
    curve = fine_tune(
        base,
        split_examples,
        Schedule(given.epochs, given.batch_size, rate, seed=given.seed),
        lora_rank=given.rank if given.method == "lora" else None,
        prompt_weight=given.prompt_weight,
        folder=workshop / "model",
        checkpoint=workshop / "checkpoint.pt",
        report=report,
    )

    with progress.saving():
        pool.lock()
        _require_still_set_aside(pool, texts)
        _mark_tuned_on(pool, texts)
        progress.show(curve=curve)
        used = options | {"revision": base.revision, "learning_rate": rate}
        keys = [text.key for text in texts]
        TunedModel.objects.create(name=given.name, pool=pool, settings=used, curve=curve, articles=keys)
        (workshop / "model").rename(settings.MODELS / given.name)
    shutil.rmtree(workshop)

    best = best_epoch(curve)
    return (
        f"{given.name} is ready to generate with. Held-out loss went from {curve[0]['held_out']:.3f} to "
        f"{best['held_out']:.3f} at epoch {best['epoch']}, with {len(texts) - held_out:,} articles and "
        f"{held_out:,} held out."
    )


def _open_workshop(workshop: Path, material: str) -> None:
    """A checkpoint has learnt its examples, so it is kept only for the same ones and the same base model."""
    record = workshop / "material.txt"
    if not record.exists() or record.read_text() != material:
        shutil.rmtree(workshop, ignore_errors=True)
    workshop.mkdir(parents=True, exist_ok=True)
    record.write_text(material)


def _require_still_set_aside(pool: Pool, texts: list[Text]) -> None:
    elsewhere = set(pool.articles.exclude(split="finetune").values_list("story", flat=True))
    if moved := elsewhere & {text.story for text in texts}:
        raise Refusal(
            f"{len(moved):,} of the stories that it was learning have left the fine-tune split, so no model was "
            "saved. Resume to start again on the split as it is now."
        )


def _mark_tuned_on(pool: Pool, texts: list[Text]) -> None:
    keys = {text.key for text in texts}
    read = [article for article in pool.articles.filter(tuned_on=False).only("pool", "key") if article.key in keys]
    for article in read:
        article.tuned_on = True
    pool.articles.bulk_update(read, ["tuned_on"], batch_size=300)
