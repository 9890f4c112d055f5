"""Ways in and out: panel ids, one-time and preview links, exit codes, and who to pay."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from typing import NamedTuple
from urllib.parse import quote, urlencode

from django.core import signing
from django.urls import reverse

from experiments.models import Participant, Study
from experiments.models.participant import status_of

PANELS = {
    "open": ("PROLIFIC_PID", ""),
    "prolific": ("PROLIFIC_PID", "{{%PROLIFIC_PID%}}"),
    "sona": ("survey_code", "%SURVEY_CODE%"),
    "connect": ("participantId", ""),
    "other": ("id", ""),
}
"""The link parameter with the id, and what the panel replaces by it if it does not add it itself."""
PROLIFIC_EXIT = "https://app.prolific.com/submissions/complete?cc="
PANEL_ID = re.compile(r"[\w.@+=:-]{1,200}")
"""An unfilled placeholder, with its braces or percent signs, is not an id."""
INVITED = "link "
PREVIEW_LIFE = timedelta(days=14)


class WayOut(NamedTuple):
    code: str
    url: str


def id_parameter(study: Study) -> str:
    return study.id_parameter or PANELS[study.panel][0]


def entry_path(study: Study) -> str:
    return reverse("survey:enter", args=[study.slug])


def panel_path(study: Study) -> str:
    placeholder = PANELS[study.panel][1]
    return entry_path(study) + (f"?{id_parameter(study)}={placeholder}" if placeholder else "")


def read_panel_id(study: Study, parameters: Mapping[str, str]) -> str:
    """With one-time links, the link's number is the id, and without a valid link there is none."""
    if study.invitations:
        try:
            number = int(_invitations(study).unsign(parameters.get("invitation", "")))
        except signing.BadSignature:
            return ""
        return f"{INVITED}{number}" if number <= study.invitations else ""
    wanted = id_parameter(study).casefold()
    given = (value.strip() for name, value in parameters.items() if name.casefold() == wanted)
    return next((value for value in given if PANEL_ID.fullmatch(value)), "")


def invitation_rows(study: Study, site: str) -> Iterator[Sequence[object]]:
    yield ["id", "link"]
    signer, start = _invitations(study), site + entry_path(study)
    for number in range(1, study.invitations + 1):
        yield f"{INVITED}{number}", f"{start}?invitation={signer.sign(str(number))}"


def preview_path(preview: Study, condition: str = "") -> str:
    signed = signing.dumps([preview.pk, condition], salt="preview")
    return f"{entry_path(preview)}?{urlencode({'preview': signed})}"


def previewed_condition(preview: Study, signed: str) -> str:
    """Raises BadSignature unless the link is this preview's and still fresh."""
    pk, condition = signing.loads(signed, salt="preview", max_age=PREVIEW_LIFE)
    if pk != preview.pk:
        raise signing.BadSignature
    return condition


def way_out(study: Study, kind: str, panel_id: str) -> WayOut | None:
    """Someone who came by the open link has no panel to go back to."""
    if study.panel == Study.Panel.OPEN and (not panel_id or study.invitations):
        return None
    found = study.exits.get(kind=kind)
    url = re.sub(r"\{id\}|(?<=survey_code=)X+\b", quote(panel_id, safe=""), found.url)
    if not url and found.code and study.panel == Study.Panel.PROLIFIC:
        url = PROLIFIC_EXIT + quote(found.code, safe="")
    return WayOut(found.code, url)


def is_barred(study: Study, panel_id: str, cookies: Mapping[str, str]) -> bool:
    if not (barred := list(study.barred.values_list("pk", flat=True))):
        return False
    known = (
        panel_id and not study.invitations and Participant.objects.filter(study__in=barred, panel_id=panel_id).exists()
    )
    return bool(known) or any(cookie_name(pk) in cookies for pk in barred)


def cookie_name(study_id: int) -> str:
    return f"run-{study_id}"


def payment_rows(study: Study) -> Iterator[Sequence[object]]:
    """Ids and how far each person came. That alone can single out their answers, so it is full data."""
    yield ["panel_id", "status"]
    people = study.participants.exclude(panel_id="").order_by("panel_id")
    for panel_id, state, finished in people.values_list("panel_id", "state", "withdrew_after_finishing"):
        yield panel_id, "finished, then withdrawn" if finished else status_of(state, excluded=False)


def _invitations(study: Study) -> signing.Signer:
    return signing.Signer(salt=f"invitation {study.pk}", sep=".")
