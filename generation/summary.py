"""What a run says about the articles that it wrote."""

from collections import Counter, defaultdict

from generation.checks import falls_short
from whowrote.articles.models import ArticleQuerySet
from whowrote.articles.text.recipe import LeftOut

TOKEN_COUNTS = ("prompt_tokens", "completion_tokens", "probe_tokens")
MOST_REASONS = 3
MOST_NAMES = 5
MOST_LISTED = 200


def summarise(source: str, written: ArticleQuerySet) -> str:
    records = list(written.values_list("provenance", flat=True))
    tokens = sum(record.get(count, 0) for record in records for count in TOKEN_COUNTS)
    kept = written.exclude(left_out=LeftOut.FAILED).texts()

    sentences = [f"{source} wrote {len(kept):,} of {len(records):,} articles with {tokens:,} tokens."]
    if faults := describe_faults(written):
        sentences.append(f"Unusable: {faults}")
    if short := [text for text in kept if falls_short(text)]:
        sentences.append(f"{len(short):,} have under two thirds of their human article's words, at the best try.")
    return " ".join(sentences)


def list_failures(written: ArticleQuerySet) -> list[dict[str, str]]:
    """Each under the id of its human article, which is the name that the researcher knows."""
    failed = written.filter(left_out=LeftOut.FAILED).order_by("pk")
    first = failed.first()
    if first is None:
        return []

    names = dict(first.pool.articles.filter(source="human").order_by("-pk").values_list("story", "key"))
    return [
        {
            "name": names.get(story, story),
            "headline": headline,
            "fault": record["fault"],
            "said": record.get("said", ""),
        }
        for story, headline, record in failed.values_list("story", "headline", "provenance")
    ]


def describe_faults(written: ArticleQuerySet) -> str:
    """The rate of each fault, and then the provider's words with the articles that they were about."""
    failures = list_failures(written)
    if not failures:
        return ""

    faults = Counter(failure["fault"] for failure in failures)
    total = written.count()
    sentences = [", ".join(f"{count:,} {fault} ({count / total:.0%})" for fault, count in faults.most_common())]

    names = defaultdict(list)
    for failure in failures:
        if failure["said"]:
            names[failure["said"]].append(failure["name"])
    for said, about in list(names.items())[:MOST_REASONS]:
        more = f" and {len(about) - MOST_NAMES:,} more" if len(about) > MOST_NAMES else ""
        sentences.append(f"For {', '.join(about[:MOST_NAMES])}{more}: {said.rstrip('.')}")
    return ". ".join(sentences) + "."
