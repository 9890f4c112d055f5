"""Which stories get a machine version, from what prompt, and of what length."""

import dataclasses
import zlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from generation import prompts
from generation.backends import Request
from generation.options import GenerationOptions
from whowrote.articles.languages import language_name
from whowrote.articles.models import Pool, digest_of
from whowrote.articles.text.recipe import LeftOut, Recipe, Text, clean, fitting_recipe, prepare
from whowrote.articles.text.sentences import count_words
from whowrote.errors import Refusal

OPENING_WORDS = 10
SLACK_WORDS = 30
"""Written beyond the aim, so that there is a sentence end on either side of it."""
NOT_IN_THE_TEXT = ("name", "attempts", "token_cap", "concurrency", "timeout", "preset", "opening_words")


@dataclass(frozen=True)
class Order:
    """One machine article to be written."""

    human: Text
    opening: str
    aim: int


class Plan:
    """For one model at one temperature."""

    def __init__(self, pool: Pool, options: GenerationOptions) -> None:
        self.pool = pool
        self.options = options
        self.texts = pool.articles.texts()
        humans = [t for t in self.texts if not t.is_machine and t.split != "finetune" and t.left_out != LeftOut.BY_HAND]
        if not humans:
            raise Refusal(f"{pool} has no human articles or prompts outside the fine-tune split. Import some first.")

        self.kind = prompts.kind_of(options.template) if options.template else options.prompt
        if self.kind == "auto":
            self.kind = "headline" if all(text.headline for text in humans) else "opening"

        self.humans = humans
        self.former_recipe = pool.recipe
        self.takes_default_recipe = pool.stored_recipe is None and not options.unedited
        self.opening_words = self._opening_words()

    @cached_property
    def recipe(self) -> Recipe:
        """The pool's recipe, or the default one if it has none, set to remove the opening if that is the prompt."""
        if self.takes_default_recipe:
            default = fitting_recipe([t for t in self.humans if t.original], self.pool.language, self.opening_words)
            return replace(default, fixes=self.former_recipe.fixes)
        return replace(self.former_recipe, opening_words=self.opening_words)

    @cached_property
    def prepared_humans(self) -> list[Text]:
        return prepare([text for text in self.texts if not text.is_machine], self.recipe, self.pool.language)

    def settings(self) -> dict[str, Any]:
        """Everything that shapes the text. Runs with equal settings write one source."""
        given = dataclasses.asdict(self.options) | {"prompt": self.kind, "model": self.options.model[0]}
        given["temperature"] = next(iter(self.options.temperature), None)
        return {name: value for name, value in given.items() if name not in NOT_IN_THE_TEXT}

    def orders(self, source: str = "") -> list[Order]:
        """The stories that `source` has not written yet."""
        language = self.pool.language
        written = {t.story for t in self.texts if t.source == source and t.left_out != LeftOut.FAILED}
        humans = [text for text in self.prepared_humans if not text.left_out and text.split != "finetune"]
        lengths = [count_words(text.body) for text in humans if text.body] or [self.recipe.max_words or 150]

        orders: dict[str, Order] = {}
        for text in humans:
            material = text.headline if self.kind == "headline" else text.body
            if material:
                aim = count_words(text.body) or lengths[zlib.crc32(text.key.encode()) % len(lengths)]
                opening, _ = clean(text, self.recipe, language)
                orders.setdefault(text.story, Order(text, opening, aim))

        if not orders:
            needed = "a headline" if self.kind == "headline" else "a body"
            most = f"to {self.recipe.max_words}" if self.recipe.max_words else "or more"
            raise Refusal(
                f"No human article in {self.pool} has {needed} and fits the range of {self.recipe.min_words} "
                f"{most} words. Write from something else, or change the range under Prepare."
            )
        return [order for story, order in orders.items() if story not in written]

    def request(self, order: Order, chat: bool, attempt: int = 0) -> Request:
        words = order.aim + SLACK_WORDS
        if self.kind != "opening":
            # The model writes an opening of its own, which the recipe will remove.
            words += 3 * self.recipe.opening_words

        fields = vars(order.human) | {
            "opening": order.opening,
            "words": words,
            "language": language_name(self.pool.language),
        }
        prompt = prompts.fill(self.options.template or prompts.template_for(self.kind, chat), fields)
        seed = zlib.crc32(f"{self.options.seed} {order.human.story} {attempt}".encode()) >> 1
        return Request(prompt, seed, None if self.options.unedited else words)

    def draft(self, order: Order, source: str, output: str) -> Text:
        return replace(
            order.human,
            key=digest_of("version", order.human.story, source)[:16],
            source=source,
            original=output.strip(),
            continues=order.opening if self.kind == "opening" else "",
            aim=order.aim,
            unedited=self.options.unedited,
            attributes=dict(order.human.attributes),
        )

    def _opening_words(self) -> int:
        current = self.former_recipe.opening_words
        if self.kind != "opening":
            return current
        asked = self.options.opening_words or current or OPENING_WORDS
        if asked != current and any(text.continues for text in self.texts):
            raise Refusal(f"Machine texts here continue openings of {current} words, and a pool has one such number.")
        return asked
