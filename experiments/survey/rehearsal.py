"""Simulated participants who play the real pages of a marked copy of a study."""

import math
import random
import re
from datetime import timedelta
from html import unescape
from typing import Any

from django.db.models import F
from django.test import Client
from django.utils import timezone

from experiments.design.frozen import FrozenDesign
from experiments.design.questions import Question
from experiments.design.versions import design_of, plan
from experiments.models import Participant, Study, Trial
from experiments.panels.recruiting import preview_path
from experiments.studies import make_stand_in
from whowrote.articles.models import Snapshot
from whowrote.errors import Refusal
from whowrote.jobs.models import Job
from whowrote.jobs.queue import create_job
from whowrote.jobs.running import Progress
from whowrote.names import unused_name

SKILL, ARTICLE_SD, PERSON_SD, DROP_OUT, FAILED_CHECK = 0.35, 0.7, 0.3, 0.1, 0.05
"""About the Danish answers: 58% right. The conditions have no effect."""
HIDDEN = re.compile(r'<input type="hidden" name="([^"]+)" value="([^"]*)"')


def start_rehearsal(study: Study) -> Job:
    if study.purpose != Study.Purpose.REAL:
        raise Refusal("This is a copy already. Rehearse the study itself.")
    if study.is_draft:
        plan(study)
    elif not design_of(study).needed:
        raise Refusal(f"{study} holds answers that were collected elsewhere. Copy it to rehearse its design.")
    return create_job("rehearse", f"Rehearse {study}", study.pool, study_id=study.pk)


def run_rehearsal(progress: Progress, study_id: int) -> str:
    study = Study.objects.get(pk=study_id)
    taken = set(Study.objects.exclude(parent=study).values_list("slug", flat=True))
    copy = make_stand_in(study, Study.Purpose.REHEARSAL, unused_name(f"{study.slug[:80]}-rehearsal", taken))
    design, chance = design_of(copy), random.Random(study.design.seed)
    ease = {item: chance.gauss(0, ARTICLE_SD) for item in copy.items.order_by("pk").values_list("pk", flat=True)}
    arrivals = 0
    while arrivals < 20 * design.needed and Player(copy, design, ease, chance).play():
        arrivals += 1
        progress.report(arrivals * (1 - DROP_OUT) / design.needed, f"{arrivals:,} simulated participants")
    progress.show(study=copy.pk)
    return f"{arrivals:,} simulated participants played {copy}. Their answers are made up, and count nowhere else."


class Player:
    def __init__(self, study: Study, design: FrozenDesign, ease: dict[int, float], chance: random.Random) -> None:
        self.study, self.design, self.ease, self.chance = study, design, ease, chance
        self.browser = Client(headers={"host": "localhost", "user-agent": chance.choice(["Mobile", "Desktop"])})
        self.skill = SKILL + chance.gauss(0, PERSON_SD)
        self.patience = chance.randint(1, design.quota.trials) if chance.random() < DROP_OUT else math.inf

    def play(self) -> bool:
        """False if the study had no place."""
        consent = self._form(preview_path(self.study)) | dict.fromkeys(self.design.texts.tick_boxes, "on")
        address = self.browser.post(preview_path(self.study), consent, secure=True).get("Location")
        if not address:
            return False
        row = Participant.objects.filter(token=address.split("/")[-2])
        while (me := row.get()).stage != Participant.Stage.END:
            if me.step > self.patience:
                row.update(present_until=timezone.now())
                break
            # The time that a reader would have taken is taken off the clock, not waited for.
            taken = timedelta(seconds=self.chance.lognormvariate(3.6, 0.4))
            row.update(stepped_at=F("stepped_at") - taken, started_at=F("started_at") - taken)
            form = self._form(address) | self._answers(me) | {"page_ms": round(1000 * taken.total_seconds())}
            if self.browser.post(address, form, secure=True).status_code != 303:
                raise Refusal(f"A simulated participant could not get past the {me.stage} page. Preview it to see why.")
        return True

    def _form(self, address: str) -> dict[str, Any]:
        page = self.browser.get(address, secure=True).text
        return {unescape(name): unescape(value) for name, value in HIDDEN.findall(page)}

    def _answers(self, me: Participant) -> dict[str, Any]:
        asked = [question for question in self.design.questions if question.page == me.stage]
        answers = {question.name: self._answer(question) for question in asked}
        if me.stage == Participant.Stage.TRIAL:
            answers["answer"] = self._response(me.trials.get(step=me.step))
        return answers

    def _response(self, trial: Trial) -> str:
        trial_type = self.design.trial_type
        if trial.item_id is None:
            right, odds = [trial.expected], 1 - FAILED_CHECK
        else:
            texts = list(Snapshot.objects.filter(places__item=trial.item_id).order_by("places__place"))
            right = [response for response in trial_type.verdicts if trial_type.is_right(texts, response)]
            odds = 1 / (1 + math.exp(-self.skill - self.ease[trial.item_id]))
        wrong = [response for response in trial_type.verdicts if response not in right]
        return self.chance.choice(right if self.chance.random() < odds else wrong)

    def _answer(self, question: Question) -> Any:
        if question.kind == "number":
            low = question.least if question.least is not None else min(0, question.most or 0)
            return self.chance.choice(
                [low + step for step in range(50) if question.most is None or low + step <= question.most]
            )
        return self.chance.choice(question.choices)[0] if question.choices else "A simulated answer."
