from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

from annotated_types import Interval

from whowrote.endpoints.addresses import check_url
from whowrote.endpoints.reasoning import EFFORT_WORDINGS, Effort
from whowrote.errors import Refusal
from whowrote.options import ModelName, option

SMALL_MODEL = ModelName("HuggingFaceTB/SmolLM2-135M")
PROMPT_NAME_LENGTH = 50

PRESETS = {
    "danish-paper": {
        "prompt": "headline",
        "temperature": (0.0,),
        "frequency_penalty": 0.2,
        "presence_penalty": 0.2,
        "max_tokens": 400,
        "unedited": True,
    }
}


@dataclass(frozen=True)
class GenerationOptions:
    presets: ClassVar = PRESETS

    model: tuple[ModelName, ...] = option(
        main=True, help=f"A tuned model, one on Hugging Face such as {SMALL_MODEL}, or one at the endpoint."
    )
    base_url: str = option(
        "",
        main=True,
        label="Base URL",
        help="An endpoint such as https://api.openai.com/v1. Empty: run the model here.",
    )
    prompt: Literal["auto", "headline", "opening", "rewrite", "polish", "task", "boundary"] = option(
        "auto",
        main=True,
        label="Write from",
        wordings={
            "auto": "Auto",
            "headline": "The headline",
            "opening": "The opening",
            "rewrite": "The text, rewritten",
            "polish": "The text, polished",
            "task": "A task in a column",
            "boundary": "A random place, taking over",
        },
        help="Auto takes the task or the headline if every article has one, else the opening.",
    )
    temperature: tuple[Annotated[float, Interval(ge=0, le=2)], ...] = option(
        (), main=True, help="0 always takes the likeliest word. Empty: 1."
    )
    template: str = option(
        "",
        lines=4,
        help="Your own prompt, with any of {headline}, {subheading}, {opening}, {body}, {task}, {words}, "
        "{layout}, {language} and the articles' attributes.",
    )
    system: str = option("", lines=2, label="System prompt", help="What the model is told before every prompt.")
    examples: int = option(0, least=0, most=20, help="Human articles from outside the test split to show the model.")
    task_column: str = option("", help="The attribute that holds the task. Empty: task, question or the headline.")
    save_as: str = option("", label="Save the prompt as", longest=PROMPT_NAME_LENGTH, help="A name to use it by again.")
    saved: tuple[str, ...] = option((), label="Saved prompts", help="Each one writes a source of its own.")
    opening_words: int | None = option(
        None,
        least=1,
        help="The opening is the first whole sentences with at least this many words. Empty: 10.",
    )
    top_p: float | None = option(None, least=0, most=1, help="Sample among the likeliest words that add up to this.")
    frequency_penalty: float | None = option(None, least=-2, most=2, help="Taken off a token's logit for each use.")
    presence_penalty: float | None = option(None, least=-2, most=2, help="Taken off a token's logit once it is used.")
    max_tokens: int | None = option(None, least=1, most=100_000, help="Per article. Empty: enough for the longest one.")
    reasoning_effort: Effort = option(
        "", help="How long a reasoning model at an endpoint thinks.", wordings=EFFORT_WORDINGS
    )
    seed: int = option(0, help="The same seed gives the same texts, as far as the model allows.")
    unedited: bool = option(False, help="Keep the output as it comes, outside the pool's recipe.")
    name: str = option("", label="Source name", help="What the articles' source is called. Empty: the model's name.")
    attempts: int = option(4, least=1, most=20, help="Tries per article when the output is unusable.")
    token_cap: int | None = option(None, least=1, help="Stop asking the endpoint once this many tokens are used.")
    concurrency: int = option(8, least=1, most=64, help="Requests to the endpoint at a time.")
    timeout: float = option(120, least=0.1, help="Seconds to wait for the endpoint's whole reply.")
    preset: Literal["none", "danish-paper"] = option(
        "none", help="A published study's settings, for whatever you do not set."
    )

    def __post_init__(self) -> None:
        if self.base_url:
            check_url(self.base_url)
        elif self.reasoning_effort:
            raise Refusal(
                "A reasoning effort is for a model at an endpoint. A model that runs here is asked not to reason."
            )


@dataclass(frozen=True)
class TuningOptions:
    name: str = option(main=True, help="What the tuned generator is called: letters, digits and hyphens.")
    model: ModelName = option(SMALL_MODEL, main=True, label="Base model", help="A GPT-type model on Hugging Face.")
    method: Literal["lora", "full"] = option("lora", main=True, help="LoRA needs less memory than tuning all weights.")
    epochs: int = option(4, least=1, most=100, main=True, help="The one with the lowest held-out loss is kept.")
    batch_size: int = option(2, least=1, most=1024, help="Articles per step.")
    prompt_weight: float = option(0.01, least=0, most=1, help="The weight of prompt tokens in the loss.")
    learning_rate: float | None = option(None, least=0, most=1, help="Empty: 0.0005 with LoRA, else 0.00005.")
    rank: int = option(8, least=1, most=512, label="LoRA rank", help="The size of LoRA's adapters.")
    seed: int = option(0, help="Fixes the held-out articles and the order of training.")
