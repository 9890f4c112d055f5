"""A scripted participant, who sees only what a browser without JavaScript would."""

import random
from urllib.parse import urljoin

import httpx2
from django.test import Client
from selectolax.lexbor import LexborHTMLParser


class Visitor:
    """Through Django's test client, or over HTTP if `site` is a server's address."""

    def __init__(self, path, site="", seed=0, **headers):
        self.site, self.chance = site, random.Random(seed)
        self.client = httpx2.Client(base_url=site, timeout=60, verify=False) if site else Client(headers=headers)
        self.get(path)

    def get(self, path):
        self.path, self.response = path, self.client.get(path)
        return self._arrive()

    def post(self, path, data):
        self.path, self.response = path, self.client.post(path, data=data)
        return self._arrive()

    def _arrive(self):
        if self.response.status_code in (302, 303):
            return self.get(urljoin(self.path, self.response.headers["Location"]))
        self.html = self.response.text
        self.page = LexborHTMLParser(self.html)
        return self

    @property
    def text(self):
        return " ".join(self.page.body.text(separator=" ").split())

    @property
    def step(self):
        field = self.page.css_first("input[name=step]")
        return field.attributes["value"] if field else None

    @property
    def bodies(self):
        return [" ".join(p.text() for p in body.css("p:not(.side)")) for body in self.page.css("article .body")]

    def form(self, **answers):
        """Where the page's form goes, and a valid way to fill it in."""
        form, options = self.page.css_first("form"), {}
        for field in form.css("input"):
            about = field.attributes
            options.setdefault(about["name"], []).append("30" if "inputmode" in about else about["value"] or "")
        data = {name: self.chance.choice(values) for name, values in options.items()} | answers
        return form.attributes["action"], {name: value for name, value in data.items() if value is not None}

    def send(self, **answers):
        return self.post(*self.form(**answers))

    def start(self, **background):
        """From the consent page to the first trial."""
        self.send()
        while self.step in ("background-1", "instructions-1"):
            self.send(**background)
        return self

    def finish(self, **answers):
        if self.page.css_first("input[name=consent]"):
            self.send()
        while self.step:
            self.send(**answers)
        return self
