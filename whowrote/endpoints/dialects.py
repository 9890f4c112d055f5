"""Which settings one model at one endpoint takes, and under what names."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlsplit

Settings = Mapping[str, Any]
"""By OpenAI's names. One that is missing is left to the provider."""

SAMPLING = ("temperature", "top_p", "frequency_penalty", "presence_penalty", "reasoning_effort")
PENALTIES = ("frequency_penalty", "presence_penalty")
NEUTRAL: Settings = {
    "temperature": 1,
    "top_p": 1,
    "frequency_penalty": 0,
    "presence_penalty": 0,
    "top_k": -1,
    "min_p": 0,
    "repetition_penalty": 1,
}
OTHER_NAMES = {"max_tokens": "max_completion_tokens", "seed": "random_seed"}
"""Tried when the first name is rejected. `max_tokens` goes first, because Ollama ignores the other in silence."""

UNKNOWN_PARAMETER = re.compile(r"unsupported|not supported|unknown|unrecognized|extra_forbidden", re.IGNORECASE)
NO_SYSTEM_ROLE = re.compile(r"developer instruction|system (role|message|prompt)|not support 'system'", re.IGNORECASE)
CEILING = re.compile(r"(?:less than or equal to|<=|between 0(?:\.0)? and|range: 0\.\.) ?(\d+(?:\.\d+)?)")


@dataclass
class Dialect:
    """It starts from what a provider is known to ignore in silence, and learns from what it rejects."""

    dropped: set[str] = field(default_factory=set)
    ceilings: dict[str, float] = field(default_factory=dict)
    renamed: set[str] = field(default_factory=set)
    filled_in: set[str] = field(default_factory=lambda: {"temperature", "top_p"})
    """Sent at their neutral values when they are not set, because the server would choose others."""
    takes_system_role: bool = True

    @classmethod
    def known(cls, base_url: str, model: str) -> "Dialect":
        """Anthropic ignores the penalties and the seed, and caps the temperature, whoever passes the request on."""
        directly = urlsplit(base_url).hostname == "api.anthropic.com" or model.startswith("claude-")
        if not directly and not re.search(r"anthropic[/.]claude-", model):
            return cls()

        ignored = {*PENALTIES, "seed", "reasoning_effort"} if directly else {*PENALTIES, "seed"}
        # Its defaults are neutral, and some of its models refuse a temperature together with top-p.
        return cls(dropped=ignored, ceilings={"temperature": 1}, filled_in=set())

    def learn_from_listing(self, entry: Mapping[str, Any]) -> None:
        """From the model's entry in the endpoint's list of models."""
        if entry.get("owned_by") == "vllm":
            # It fills what is missing from the model's generation_config.json.
            self.filled_in |= {"top_k", "min_p", "repetition_penalty"}

        supported = entry.get("supported_parameters")
        if isinstance(supported, list) and supported:
            # OpenRouter ignores the rest.
            self.dropped |= {name for name in (*SAMPLING, "seed") if name not in supported}
            if "reasoning" in supported:
                self.dropped.discard("reasoning_effort")

    def keep_to(self, asked: Settings, applied: Settings) -> None:
        """Go on with what applied to earlier texts, whatever the endpoint would take today."""
        self.filled_in = {name for name in applied if name in NEUTRAL and name not in asked}
        self.dropped |= {name for name in asked if name not in applied}
        if "temperature" in applied:
            self.ceilings.setdefault("temperature", applied["temperature"])

    def applied(self, asked: Settings) -> dict[str, Any]:
        """What becomes of these settings."""
        settings = {name: NEUTRAL[name] for name in sorted(self.filled_in)} | dict(asked)
        return {
            name: min(value, self.ceilings[name]) if name in self.ceilings else value
            for name, value in settings.items()
            if name not in self.dropped
        }

    def parameters(self, asked: Settings) -> dict[str, Any]:
        """The settings as a request carries them."""
        return {self._parameter(name): value for name, value in self.applied(asked).items()}

    def adapt(self, asked: Settings, error: str) -> bool:
        """Give up what an error rejects. False if it is about something else."""
        if self.takes_system_role and NO_SYSTEM_ROLE.search(error):
            self.takes_system_role = False
            return True

        applied = self.applied(asked)
        rejected = [name for name in applied if re.search(rf"\b{self._parameter(name)}\b", error)]
        if not rejected and "penalty" in error.lower():
            rejected = [name for name in PENALTIES if name in applied]
        if not UNKNOWN_PARAMETER.search(error) or "max_tokens" in self.renamed:
            # Without a token limit, nothing would bound what a request costs.
            rejected = [name for name in rejected if name != "max_tokens"]

        # An error may name a setting only because it clashes with one that nobody asked for.
        for name in [name for name in rejected if name not in asked] or rejected:
            self._give_up(name, applied[name], error)
        return bool(rejected)

    def _give_up(self, name: str, value: Any, error: str) -> None:
        ceiling = CEILING.search(error)
        # Only a server that forbids unknown names can be trusted not to ignore Mistral's name for the seed.
        has_other_name = name == "max_tokens" or (name == "seed" and "extra_forbidden" in error)
        if has_other_name and name not in self.renamed:
            self.renamed.add(name)
        elif name == "temperature" and ceiling and float(ceiling[1]) < value:
            self.ceilings[name] = float(ceiling[1])
        else:
            self.dropped.add(name)

    def _parameter(self, name: str) -> str:
        return OTHER_NAMES[name] if name in self.renamed else name


def asked_of(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The seed and the sampling that are set among a generator's settings."""
    return {name: settings[name] for name in (*SAMPLING, "seed") if settings.get(name) not in (None, "")}


def applied_to(settings: Mapping[str, Any], recorded: Settings | None) -> dict[str, Any]:
    """What applied to a generator. Without a record: what was asked, but for what its provider is known to ignore."""
    if recorded is not None:
        return dict(recorded)
    dialect = Dialect.known(settings["base_url"], settings["model"]) if settings.get("base_url") else Dialect()
    return replace(dialect, filled_in=set()).applied(asked_of(settings))


def effective(applied: Settings) -> dict[str, Any]:
    """All of the sampling, in a form that can be compared."""
    return {name: applied.get(name, NEUTRAL.get(name)) for name in SAMPLING}


def unmet(asked: Settings, applied: Settings) -> list[str]:
    """The sampling that did not apply as it was asked for."""
    return [name for name in SAMPLING if name in asked and asked[name] != effective(applied)[name]]


def describe_departures(asked: Settings, applied: Settings) -> str:
    """A sentence on what the endpoint did not take, if anything."""
    departures = []
    for name in unmet(asked, applied):
        instead = f" (it used {applied[name]:g})" if name in applied else ""
        departures.append(describe_setting(name, asked[name]) + instead)
    if "seed" in asked and "seed" not in applied:
        departures.append("a seed")
    return f"The endpoint did not take {' or '.join(departures)}." if departures else ""


def describe_setting(name: str, value: float | str) -> str:
    shown = value if isinstance(value, str) else f"{value:g}"
    return f"{name.replace('_', ' ')} {shown}"
