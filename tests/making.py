"""Made-up articles and studies for tests. Every text here is generated from word lists."""

import io
import random
from dataclasses import replace

from django.core.management import call_command

from experiments.design.items import shown_items
from experiments.design.questions import Question
from experiments.models import Study
from experiments.studies import change_design, create_study, new_design, open_study
from whowrote.articles.files import import_articles
from whowrote.articles.layouts import Layout, Sheet
from whowrote.articles.models import Pool
from whowrote.jobs.running import claim, run
from whowrote.options import parse
from whowrote.tables.reader import File
from whowrote.tables.writer import csv_chunks

COMMON = """council river market school harbour winter morning bridge garden village station report meeting
water street family doctor weather paper music island factory summer evening mountain library festival
opened closed visited planned moved built found asked raised left carried watched joined changed
new old small large local early late quiet busy the a of in near after before with and for""".split()  # noqa: SIM905
OWN_FIELDS = {field.name for field in Study._meta.fields}
TELLING = {False: ["yesterday", "said", "pounds"], True: ["moreover", "tapestry", "delve"]}


def prose(chance, words=110, telling=None):
    """With `telling`, it has words that give its class away to a detector."""
    vocabulary = COMMON + 3 * TELLING.get(telling, [])
    sentences = []
    while words > 0:
        length = chance.randint(6, 11)
        sentences.append(" ".join(chance.choices(vocabulary, k=length)).capitalize() + ".")
        words -= length
    return " ".join(sentences)


def article_rows(stories=16, generators=("bot",), *, paired=True, split="test", words=110, seed=0, telling=True):
    chance, rows = random.Random(seed), []
    for story in range(stories):
        for source in ("human", *generators):
            name = f"{split}{seed}-{story}"
            rows.append(
                {
                    "id": f"{name}-{source}",
                    "source": source,
                    "story": name if paired else f"{name}-{source}",
                    "split": split,
                    "headline": f"Report number {story}",
                    "body": prose(chance, words, (source != "human") if telling else None),
                }
            )
    return rows


def as_csv(rows):
    return "".join(csv_chunks([list(rows[0]), *(row.values() for row in rows)])).encode()


def as_file(rows):
    return File("table.csv", rows if isinstance(rows, bytes) else as_csv(rows))


def make_pool(rows=None, name="pool", language="en", kind="news", **layout):
    import_articles(name, Sheet(as_file(rows or article_rows()), Layout(**layout)), language, kind)
    return Pool.named(name)


def make_study(pool=None, slug="study", conditions=(), questions=(), draft=False, **settings):
    """`questions` are added to the usual ones. `settings` are the design's, or the study's own."""
    pool = pool or make_pool()
    own = {name: settings.pop(name) for name in OWN_FIELDS & settings.keys()}
    settings = {"trials": 4, "judgments": 2, "seed": 1} | settings | ({"conditions": conditions} if conditions else {})
    design = new_design(pool, **settings)
    design = replace(design, questions=(*design.questions, *(parse(Question, each) for each in questions)))
    study = create_study(slug, pool, design, **own)
    if not draft:
        open_study(study)
    return study


def finish(job):
    """Do what a worker would."""
    run(claim(job.pk))
    job.refresh_from_db()
    return job


def command(*arguments):
    output = io.StringIO()
    call_command(*map(str, arguments), stdout=output)
    return output.getvalue()


def change_questions(study, **changes):
    """Of a draft, by name. None removes a question, and a mapping changes it."""
    kept = [question for question in study.design.questions if changes.get(question.name, {}) is not None]
    questions = tuple(replace(question, **changes.get(question.name, {})) for question in kept)
    change_design(study, replace(study.design, questions=questions))


def items_of(study):
    return list(shown_items(study).values())
