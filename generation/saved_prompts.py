"""Prompts that are kept under a name, so that each can write a source of its own."""

from dataclasses import replace

from generation.models import SavedPrompt
from generation.options import GenerationOptions
from generation.planning import Plan
from whowrote.articles.models import Pool
from whowrote.errors import Refusal

PARTS = ("prompt", "template", "system", "examples", "task_column")


def by_prompt(pool: Pool, options: GenerationOptions) -> dict[str, GenerationOptions]:
    """The options with each saved prompt that they name filled in, by its name. Otherwise they are under no name."""
    plain = replace(options, saved=(), save_as="")
    if not (options.saved or options.save_as):
        return {"": plain}

    runs = {}
    for name in options.saved:
        runs[name] = replace(plain, **_find(pool, name).parts)
    if options.save_as:
        save(pool, options.save_as, plain)
        runs[options.save_as] = plain
    elif plain.template or plain.system:
        raise Refusal("A saved prompt has its own template and system prompt. Empty yours, or save it under a name.")
    return runs


def save(pool: Pool, name: str, options: GenerationOptions) -> None:
    """In place of any that has the name. What that one wrote keeps its source and its settings."""
    Plan(pool, options).orders()
    parts = {part: getattr(options, part) for part in PARTS}
    SavedPrompt.objects.update_or_create(pool=pool, name=name, defaults={"parts": parts})


def _find(pool: Pool, name: str) -> SavedPrompt:
    saved = {each.name: each for each in pool.saved_prompts.all()}
    if name not in saved:
        raise Refusal(f"{pool} has no saved prompt “{name}”. There are: {', '.join(saved) or 'none'}.")
    return saved[name]
