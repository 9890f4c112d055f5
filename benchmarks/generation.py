"""Batched local generation beside one `generate` call per article. A few minutes."""

from benchmarks.setting import table, timed

# isort: split
from django.conf import settings

from dashboard.demo import passages
from generation.backends import Request, Sampling
from generation.backends.local import LocalBackend
from generation.options import SMALL_MODEL
from whowrote.articles.text.kinds import NEWS
from whowrote.articles.text.units import split_opening
from whowrote.neural.loading import locate

TOKENS, SINGLY = 150, 6
"""The plain loop's cost per article does not depend on how many there are, so it writes only a few."""

if __name__ == "__main__":
    backend = LocalBackend(locate(SMALL_MODEL, settings.MODELS))
    prompts = [split_opening(row[-1], NEWS, "en", 10)[0].strip() for row in list(passages())[1:]]

    def plain():
        inputs = [
            backend.tokenizer(prompt, return_tensors="pt").to(backend.model.device) for prompt in prompts[:SINGLY]
        ]
        written = [backend.model.generate(**each, max_new_tokens=TOKENS, do_sample=True, top_k=0) for each in inputs]
        return sum(after.shape[1] - before["input_ids"].shape[1] for before, after in zip(inputs, written, strict=True))

    def batched():
        requests = [Request(prompt, seed) for seed, prompt in enumerate(prompts)]
        return sum(reply.completion_tokens for _, reply in backend.write(requests, Sampling(TOKENS), lambda done: None))

    def rounds():
        for number in (1, 2):
            slow, fast = (tokens / seconds for seconds, tokens in (timed(plain), timed(batched)))
            yield number, f"{slow:.1f}", f"{fast:.1f}", f"{fast / slow:.1f}"

    table(
        f"{SMALL_MODEL}, {len(prompts)} prompts, tokens a second",
        ["round", "one call each", "whowrote", "ratio"],
        rounds(),
    )
