"""The first page. Nothing is stored, and no place is taken, until its form is sent."""

import re
from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.core import signing
from django.db import transaction
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import translation
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_safe

from experiments.assignment.places import QUIET_AFTER, QUIET_AFTER_WITHOUT_SCRIPT, NoPlace, admit, is_at_cap
from experiments.design.frozen import FrozenDesign
from experiments.design.versions import design_of
from experiments.models import Exit, Participant, Study
from experiments.models.participant import new_token
from experiments.panels import recruiting
from experiments.survey.pages import markdown, page, redirect
from experiments.survey.throttle import too_many_runs

COOKIE_DAYS = 90


# These pages must work without cookies. A forged POST gains nothing: the link is the only credential.
@csrf_exempt
@require_http_methods(["GET", "HEAD", "POST"])
def enter(request: HttpRequest, slug: str, lab: bool = False) -> HttpResponse:
    visit = Visit(request, _study(slug), lab)
    with translation.override(visit.design.language):
        return visit.respond()


@require_safe
def decline(request: HttpRequest, slug: str) -> HttpResponse:
    visit = Visit(request, _study(slug), lab=False)
    with translation.override(visit.design.language):
        return visit.turn_away(Exit.Kind.DECLINED)


def run_path(slug: str, link: str) -> str:
    return reverse("survey:run", args=[slug, link])


def exit_page(study: Study, design: FrozenDesign, kind: str, panel_id: str, **context: Any) -> HttpResponse:
    text = markdown(getattr(design.texts, kind))
    way_out = recruiting.way_out(study, kind, panel_id)
    return page("notice", design, study.purpose, text=text, way_out=way_out, **context)


def device_of(user_agent: str, touch: bool) -> str:
    # An iPad says that it is a Mac, and only its touch screen tells otherwise.
    if re.search(r"iPad|Tablet|Silk|Android(?!.*Mobi)", user_agent) or (touch and "Macintosh" in user_agent):
        return "tablet"
    return "phone" if re.search(r"Mobi|iPhone", user_agent) else "desktop"


def _study(slug: str) -> Study:
    return get_object_or_404(Study.objects.defer("stored_design"), slug=slug, opened_at__isnull=False)


class Visit:
    def __init__(self, request: HttpRequest, study: Study, lab: bool) -> None:
        self.request, self.study, self.lab, self.design = request, study, lab, design_of(study)
        self.posted: dict[str, Any] = request.POST.dict()
        parameters: dict[str, Any] = request.GET.dict() | self.posted
        self.panel_id = recruiting.read_panel_id(study, parameters)
        self.remembers = not lab and study.purpose == Study.Purpose.REAL
        self.carried: dict[str, str] = {
            name: parameters[name] for name in ("preview", "invitation") if name in parameters
        }
        if self.panel_id and not study.invitations:
            self.carried[recruiting.id_parameter(study)] = self.panel_id
        # The run's link comes from the form's own secret, so sending the form twice leads to one run.
        self.secret = (
            self.posted.get("visit", "") if re.fullmatch("[0-9a-f]{32}", self.posted.get("visit", "")) else new_token()
        )
        self.link = salted_hmac("run", f"{study.pk} {self.secret}", algorithm="sha256").hexdigest()[:32]
        self.only_condition = ""
        if study.purpose != Study.Purpose.REAL:
            try:
                self.only_condition = recruiting.previewed_condition(study, parameters.get("preview", ""))
            except signing.BadSignature:
                raise Http404 from None

    def respond(self) -> HttpResponse:
        if self.study.invitations and not self.panel_id:
            return self._notice(_("This study is by invitation. Please use the whole link that you were sent."), 403)
        if response := self._resume():
            return response
        if self.study.invitations and self.panel_id in self.study.spent_invitations:
            return self._notice(_("You have already taken part in this study. Thank you."))
        if recruiting.is_barred(self.study, self.panel_id, self.request.COOKIES if self.remembers else {}):
            return self.turn_away(Exit.Kind.SCREENED_OUT)
        if self.study.state != Study.State.OPEN:
            return self.turn_away(Exit.Kind.FULL)
        if self.request.method != "POST":
            full = self.study.purpose == Study.Purpose.REAL and is_at_cap(self.study)
            return self.turn_away(Exit.Kind.FULL) if full else self._consent_page()
        if not all(
            self.posted.get(name, "") not in ("", "0", "no", "off", "false") for name in self.design.texts.tick_boxes
        ):
            return self._consent_page(unticked=True)
        if self.study.purpose == Study.Purpose.REAL and too_many_runs(self.request):
            return self._notice(
                _("Many people have just started from your network. Please try again in a few minutes."), 429
            )
        return self._join()

    def turn_away(self, kind: str) -> HttpResponse:
        return exit_page(self.study, self.design, kind, self.panel_id)

    def _join(self) -> HttpResponse:
        try:
            with transaction.atomic():
                self.study.lock()
                # Looked for again under the lock, where a double click's second request finds the first's run.
                if response := self._resume():
                    return response
                admit(
                    self.study,
                    quiet_after=QUIET_AFTER if self.posted.get("page_ms") else QUIET_AFTER_WITHOUT_SCRIPT,
                    only_condition=self.only_condition,
                    panel_id=self.panel_id,
                    device=device_of(self.request.headers.get("User-Agent", ""), bool(self.posted.get("touch"))),
                    in_lab=self.lab,
                    # A lab browser's history must not hold the secret link, so there the run goes by the other one.
                    **{"pass_token" if self.lab else "token": self.link},
                )
        except NoPlace:
            return self.turn_away(Exit.Kind.FULL)
        return self._lead_to(self.link, remember=True)

    def _resume(self) -> HttpResponse | None:
        cookie = self.request.COOKIES.get(recruiting.cookie_name(self.study.pk), "") if self.remembers else ""
        known = Q(token=self.link) | Q(pass_token=self.link)
        known |= Q(token=cookie, study=self.study) if cookie.isalnum() else Q()
        known |= Q(study=self.study, panel_id=self.panel_id) & ~Q(panel_id="") if self.panel_id else Q()
        runs = Participant.objects.filter(known).values_list(
            "token", "pass_token", "panel_id", "state", "stage", "in_lab"
        )
        for token, pass_token, panel_id, state, stage, in_lab in runs:
            if self.link in (token, pass_token):
                return self._lead_to(self.link, remember=True)
            # Another panel id in the same browser is another person.
            if self.panel_id not in ("", panel_id):
                continue
            if token == cookie:
                return self._lead_to(token)
            # A lab run has every right at its second link, so an id, which can be guessed, must not lead there.
            if not in_lab and (stage != Participant.Stage.END or state == Participant.State.SCREENED_OUT):
                return self._lead_to(pass_token)
            return self._notice(_("You have already taken part in this study. Thank you."))
        return None

    def _lead_to(self, link: str, remember: bool = False) -> HttpResponse:
        response = redirect(run_path(self.study.slug, link))
        if remember and self.remembers:
            response.set_cookie(
                recruiting.cookie_name(self.study.pk),
                link,
                max_age=COOKIE_DAYS * 86_400,
                path="/s/",
                secure=settings.SESSION_COOKIE_SECURE,
                httponly=True,
                samesite="Lax",
            )
        return response

    def _consent_page(self, unticked: bool = False) -> HttpResponse:
        texts = self.design.texts
        query = f"?{urlencode(self.carried)}" if self.carried else ""
        return page(
            "consent",
            self.design,
            self.study.purpose,
            text=markdown(texts.consent),
            boxes=[(name, markdown(text, inline=True), name in self.posted) for name, text in texts.tick_boxes.items()],
            hidden=self.carried | {"visit": self.secret},
            action=self.request.path,
            decline=reverse("survey:decline", args=[self.study.slug]) + query,
            unticked=unticked,
        )

    def _notice(self, text: str, status: int = 200) -> HttpResponse:
        return page("notice", self.design, self.study.purpose, status, text=markdown(text))
