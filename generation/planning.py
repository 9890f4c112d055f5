"""Which stories get a machine version, from what prompt, and of what length."""

import dataclasses
import random
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

from generation import prompts
from generation.backends import Example, Request
from generation.options import GenerationOptions
from whowrote.articles.languages import language_name
from whowrote.articles.models import Pool, digest_of
from whowrote.articles.text import units
from whowrote.articles.text.bodies import clean, prepare_one
from whowrote.articles.text.kinds import CODE, kind_named
from whowrote.articles.text.matching import Layout
from whowrote.articles.text.preparation import fitting_recipe, prepare
from whowrote.articles.text.recipe import TO_BE_WRITTEN_AGAIN, LeftOut, Recipe, Text, Way
from whowrote.articles.text.sentences import count_words
from whowrote.errors import Refusal

OPENING_WORDS = 10
SLACK_WORDS = 30
"""Written beyond the aim, so that there is a sentence end on either side of it."""
NEVER = 0.1
"""The share of stories in which the machine never takes over."""
TASK_COLUMNS = ("task", "question", "prompt", "instruction")
NOT_IN_THE_TEXT = (
    "name",
    "attempts",
    "token_cap",
    "concurrency",
    "timeout",
    "preset",
    "opening_words",
    "saved",
    "save_as",
)
NEEDS = {
    Way.HEADLINE: "a headline",
    Way.OPENING: "an opening and more",
    Way.REWRITE: "a body",
    Way.POLISH: "a body",
    Way.TASK: "a task",
    Way.BOUNDARY: "more than one sentence or line",
}


@dataclass(frozen=True)
class Order:
    """One machine article to be written."""

    human: Text
    opening: str
    """What comes before the part that is to be written."""
    rest: str
    """The human text's own version of that part. A prompt without a body has none."""
    layout: Layout

    @property
    def aim(self) -> int:
        return sum(self.layout.words)


class Plan:
    """For one model at one temperature."""

    def __init__(self, pool: Pool, options: GenerationOptions) -> None:
        self.pool = pool
        self.options = options
        self.kind = kind_named(pool.kind)
        self.texts = pool.articles.texts()
        humans = [t for t in self.texts if not t.is_machine and t.split != "finetune" and t.left_out != LeftOut.BY_HAND]
        if not humans:
            raise Refusal(f"{pool} has no human articles or prompts outside the fine-tune split. Import some first.")

        self.humans = humans
        self.attributes = {name for text in humans for name in text.attributes}
        self.task_column = self._task_column()
        self.way = self._way()
        self.former_recipe = pool.recipe
        self.takes_default_recipe = pool.stored_recipe is None and not options.unedited
        self.opening_words = self._opening_words()

    @cached_property
    def recipe(self) -> Recipe:
        """The pool's recipe, or its kind's if it has none, with an opening if that is the prompt."""
        if self.takes_default_recipe:
            originals = [text for text in self.humans if text.original]
            default = fitting_recipe(originals, self.kind, self.pool.language, self.opening_words)
            return replace(default, fixes=self.former_recipe.fixes)
        return replace(self.former_recipe, opening_words=self.opening_words)

    @cached_property
    def prepared_humans(self) -> list[Text]:
        return prepare([text for text in self.texts if not text.is_machine], self.recipe, self.pool.language)

    def settings(self) -> dict[str, Any]:
        """Everything that shapes the text. Runs with equal settings write one source."""
        given = dataclasses.asdict(self.options) | {"prompt": self.way.value, "model": self.options.model[0]}
        given["temperature"] = next(iter(self.options.temperature), None)
        return {name: value for name, value in given.items() if name not in NOT_IN_THE_TEXT}

    @cached_property
    def candidates(self) -> list[Text]:
        return [text for text in self.prepared_humans if not text.left_out and text.split != "finetune"]

    @cached_property
    def all_orders(self) -> dict[str, Order]:
        """By story."""
        orders: dict[str, Order] = {}
        for text in self.candidates:
            if text.story not in orders and (order := self._order(text)):
                orders[text.story] = order
        return orders

    def orders(self, source: str = "") -> list[Order]:
        """The stories that `source` has not written yet."""
        if not self.all_orders:
            most = f"to {self.recipe.max_words}" if self.recipe.max_words else "or more"
            raise Refusal(
                f"No human article in {self.pool} has {NEEDS[self.way]} and fits the range of "
                f"{self.recipe.min_words} {most} words. Write from something else, or change the range under Prepare."
            )
        self.examples_for("")
        written = {t.story for t in self.texts if t.source == source and t.left_out not in TO_BE_WRITTEN_AGAIN}
        return [order for story, order in self.all_orders.items() if story not in written]

    def examples_for(self, story: str) -> list[Order]:
        """The same for every story but their own."""
        wanted = self.options.examples
        if len(self._possible_examples) < wanted:
            raise Refusal(
                f"Examples come from human articles outside the test split, and {self.pool} has "
                f"{len(self._possible_examples)} with {NEEDS[self.way]}. Split the pool first, or take fewer."
            )
        return [order for order in self._possible_examples if order.human.story != story][:wanted]

    def request(self, order: Order, chat: bool, attempt: int = 0) -> Request:
        words = order.aim + SLACK_WORDS
        if not self._continues and not self.recipe.marks_opening:
            # The model writes an opening of its own, which the recipe will remove.
            words += 3 * self.recipe.opening_words
        # News is cut to length afterwards. An essay or a poem should reach its own end.
        asked = order.aim if self.kind.as_written else words
        if self.kind is CODE:
            # A program cannot be cut short, and a chat model repeats the opening.
            words = 2 * words + count_words(order.opening)

        examples = tuple(
            Example(self._prompt(each, chat, each.aim), each.rest) for each in self.examples_for(order.human.story)
        )
        seed = zlib.crc32(f"{self.options.seed} {order.human.story} {attempt}".encode()) >> 1
        enough = None if self.options.unedited else words
        return Request(self._prompt(order, chat, asked), seed, enough, self.options.system, examples)

    def draft(self, order: Order, source: str, output: str) -> Text:
        # Of a text with a boundary, the human sentences count towards the length too.
        aim = order.aim
        if self.way is Way.BOUNDARY:
            aim = count_words(order.human.body[order.human.given :])
        return replace(
            order.human,
            key=digest_of("version", order.human.story, source)[:16],
            source=source,
            original=units.trimmed(output) if self.kind is CODE else output.strip(),
            continues=order.opening.rstrip(" ") if self._continues else "",
            way=self.way.value,
            aim=aim,
            aim_layout=str(order.layout) if self.kind.as_written else "",
            original_boundary=None,
            unedited=self.options.unedited,
            attributes=dict(order.human.attributes),
        )

    @property
    def _continues(self) -> bool:
        return self.way in (Way.OPENING, Way.BOUNDARY)

    def _prompt(self, order: Order, chat: bool, words: int) -> str:
        template = self.options.template or prompts.template_for(self.way, self.kind, chat)
        fields = dict.fromkeys(self.attributes, "") | order.human.attributes
        fields |= {
            "headline": order.human.headline,
            "subheading": order.human.subheading,
            "opening": prompts.as_lead(order.opening, self.kind),
            "body": order.human.body,
            "task": self._task(order.human),
            "words": str(words),
            "layout": prompts.describe_layout(order.layout, self.kind),
            "language": language_name(self.pool.language),
        }
        return prompts.fill(template, fields)

    def _order(self, text: Text, *, as_example: bool = False) -> Order | None:
        """None if the text lacks what the prompt needs, or is to stay human."""
        if not self._has_material(text):
            return None
        if self.way is Way.BOUNDARY:
            opening, rest = self._split_at_boundary(text, may_stay_human=not as_example)
        elif self.way is Way.OPENING:
            opening, rest = clean(text, self.recipe, self.pool.language)[0], text.body[text.given :]
        else:
            opening, rest = "", text.body
        if self._continues and not (opening and rest):
            return None
        whole = units.unwrapped(opening + rest, self.kind)
        opening, rest = whole[: len(opening)], whole[len(opening) :]
        return Order(text, opening, rest, Layout.of(rest, self.kind) if rest else self._borrowed_layout(text))

    def _has_material(self, text: Text) -> bool:
        if self.way is Way.HEADLINE:
            return bool(text.headline)
        if self.way is not Way.TASK:
            return bool(text.body)
        values = text.attributes | {"task": self._task(text)}
        used = prompts.fields_in(self.options.template or "{task}") & {"task", *self.attributes}
        return all(values.get(name) for name in used)

    def _task(self, text: Text) -> str:
        return text.attributes.get(self.task_column, "") if self.task_column else text.headline

    def _split_at_boundary(self, text: Text, may_stay_human: bool) -> tuple[str, str]:
        """Before the audit's fixes, since the machine version goes through those as a whole."""
        language = self.pool.language
        unfixed = prepare_one(text, replace(self.recipe, fixes=()), language)
        body = unfixed.body[unfixed.given :]
        places = [end for end in units.ends(body, self.kind, language) if body[end:].strip()]
        if self.kind is CODE:
            head = units.function_head_end(body)
            places = [line.end for line in units.lines(body, self.kind)[:-1] if line.end >= head]
        chance = random.Random(f"{self.options.seed} boundary {text.story}")
        if not places or (chance.random() < NEVER and may_stay_human):
            return "", ""
        human, rest = units.split_at(body, self.kind, chance.choice(places))
        return clean(text, self.recipe, language)[0] + human, rest

    def _borrowed_layout(self, prompt: Text) -> Layout:
        """A prompt has no text to match, so it takes that of one of the others."""
        if not self._bodies:
            return Layout(("",), (self.recipe.max_words or Recipe.max_words,), finished=True)
        return Layout.of(self._bodies[zlib.crc32(prompt.key.encode()) % len(self._bodies)], self.kind)

    @cached_property
    def _bodies(self) -> list[str]:
        return [text.body for text in self.candidates if text.body]

    @cached_property
    def _possible_examples(self) -> list[Order]:
        """One more than is wanted, which stands in where an example's own story is written."""
        if not self.options.examples:
            return []
        tested = {text.story for text in self.texts if text.split == "test"}
        texts = [text for text in self.prepared_humans if text.body and not text.left_out and text.story not in tested]
        texts.sort(key=lambda text: digest_of(str(self.options.seed), text.key))
        orders = filter(None, (self._order(text, as_example=True) for text in texts))
        return list(islice(orders, self.options.examples + 1))

    def _task_column(self) -> str:
        by_name = {name.casefold(): name for name in self.attributes}
        asked = self.options.task_column
        if asked and asked.casefold() not in by_name:
            there = ", ".join(sorted(self.attributes)) or "none"
            raise Refusal(f"{self.pool} has no attribute “{asked}”. There are: {there}.")
        names: Sequence[str] = [asked.casefold()] if asked else TASK_COLUMNS
        return next((by_name[name] for name in names if name in by_name), "")

    def _way(self) -> Way:
        options = self.options
        if options.examples and options.prompt in (Way.REWRITE, Way.POLISH):
            raise Refusal("An example shows a prompt and its human text, which for rewriting would be the same text.")
        if options.template:
            prompts.check_template(options.template, self.attributes)
            return prompts.way_of(options.template, options.prompt)
        if options.prompt != "auto":
            return Way(options.prompt)
        if options.task_column or (self.task_column and all(map(self._task, self.humans))):
            return Way.TASK
        return Way.HEADLINE if all(text.headline for text in self.humans) else Way.OPENING

    def _opening_words(self) -> int:
        current = self.former_recipe.opening_words
        if self.way is not Way.OPENING:
            return current
        asked = self.options.opening_words or current or OPENING_WORDS
        if asked != current and any(text.continues and text.way != Way.BOUNDARY for text in self.texts):
            raise Refusal(f"Machine texts here continue openings of {current} words, and a pool has one such number.")
        return asked
