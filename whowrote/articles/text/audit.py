"""Giveaways of form: what lets a reader tell the classes apart without reading.

Each cue compares the human texts with all machine texts, and with each generator's. It becomes a
finding when its effect reaches the stated minimum and its p-value survives Holm's correction for
all the comparisons made. Shares get Fisher's exact test, and length the Mann-Whitney test.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np
import scipy

from whowrote.articles.text import marks
from whowrote.articles.text.cues import CUES, LONG_PROSE
from whowrote.articles.text.fixes import Fix
from whowrote.articles.text.kinds import CODE, Kind
from whowrote.articles.text.preparation import copies, duplicates
from whowrote.articles.text.recipe import SPLITS, Text
from whowrote.articles.text.sentences import count_words, sentences, tokens
from whowrote.significance import holm

ALPHA = 0.05
MIN_SHARE_GAP = 0.08
MIN_STOCK_GAP = 0.15
MIN_GENERATOR_GAP = 0.25
"""One generator among several is only a part of what participants see, so its gap must be wider."""
MIN_LENGTH_AUROC = 0.7
MIN_LENGTH_GAP = 0.1
EXAMPLES = 3


@dataclass
class Finding:
    cue: str
    human: float
    machine: float
    """Shares of the texts, or mean words for length."""
    p: float
    generator: str
    """Empty when it concerns the machine texts as a whole."""
    fix: Fix
    examples: list[Text] = field(default_factory=list)
    large: bool = True

    def __str__(self) -> str:
        return f"{self.cue}: " + ", ".join(f"{name} {shown}" for name, _, shown in self.bars())

    def bars(self) -> list[tuple[str, float, str]]:
        """Each side's name, the length of its bar from 0 to 1, and its figure."""
        shape, whole = ("{:.0f} words", max(self.human, self.machine)) if self.cue == "length" else ("{:.0%}", 1)
        sides = (("human", self.human), (self.generator or "machine", self.machine))
        return [(name, value / whole, shape.format(value)) for name, value in sides]


@dataclass
class Leak:
    name: str
    texts: list[Text]
    fix: Fix

    def __str__(self) -> str:
        return f"{self.name}: {len(self.texts):,} articles"


@dataclass
class StyleMeans:
    measure: str
    human: float
    machine: float


def find_giveaways(texts: Sequence[Text], language: str, kind: Kind) -> list[Finding]:
    sources = np.array([text.source for text in texts])
    human = np.array([not text.is_machine for text in texts], dtype=bool)
    if human.all() or not human.any():
        return []
    generators = sorted(set(sources[~human]))
    groups = {"": ~human}
    if len(generators) > 1:
        groups |= {str(name): sources == name for name in generators}

    lengths = np.array([count_words(text.body) for text in texts])
    compared = [_compare_lengths(texts, lengths, human, group, name) for name, group in groups.items()]
    for cue, values, fix, gap in _share_cues(texts, language, kind, [*list(groups.values()), human]):
        # A mark that no text has, or that all have, cannot be a false finding, and must not weaken the others.
        if values.any() and not values.all():
            compared += [_compare_shares(cue, texts, values, human, g, name, fix, gap) for name, g in groups.items()]

    compared.sort(key=lambda finding: finding.p)
    findings: dict[str, Finding] = {}
    for finding, adjusted in zip(compared, holm([finding.p for finding in compared]), strict=True):
        if adjusted is None or adjusted > ALPHA:
            break
        if finding.large and (finding.cue not in findings or not finding.generator):
            findings[finding.cue] = finding
    return list(findings.values())


def find_leaks(texts: Sequence[Text], kind: Kind) -> list[Leak]:
    usable = [text for text in texts if text.body and not text.left_out]
    splits = defaultdict(set)
    for text in usable:
        splits[text.story].add(text.split)
    leaks = [
        Leak("machine text copied from a human text", list(copies(texts, allow_edits=kind is CODE)), Fix.COPIES),
        Leak("duplicates", duplicates(usable), Fix.DUPLICATES),
        Leak("stories that cross splits", [t for t in usable if len(splits[t.story]) > 1], Fix.SPLITS),
    ]
    return [leak for leak in leaks if leak.texts]


def earliest_splits(texts: Sequence[Text]) -> dict[str, str]:
    """The split for each story. A story that was tuned or trained on must never move into the test."""
    return {t.story: t.split for t in sorted(texts, key=lambda text: -SPLITS.index(text.split))}


def describe_style(texts: Sequence[Text], language: str) -> list[StyleMeans]:
    """What a study is there to measure. It is described, and never blocked on or fixed."""

    def measure(text: Text) -> dict[str, float]:
        words = tokens(text.body) or [""]
        triples = list(zip(words, words[1:], words[2:], strict=False))
        filled = [sentence for sentence in sentences(text.body, language) if sentence.strip()]
        return {
            "words per sentence": len(words) / max(1, len(filled)),
            "letters per word": fmean(map(len, words)),
            "different words among the first 100, %": 100 * len(set(words[:100])) / len(words[:100]),
            "repeated three-word runs, %": 100 * (1 - len(set(triples)) / len(triples)) if triples else 0,
        }

    human = [measure(text) for text in texts if not text.is_machine]
    machine = [measure(text) for text in texts if text.is_machine]
    if not (human and machine):
        return []
    return [
        StyleMeans(name, fmean(each[name] for each in human), fmean(each[name] for each in machine))
        for name in human[0]
    ]


def _share_cues(
    texts: Sequence[Text], language: str, kind: Kind, groups: list[np.ndarray]
) -> Iterator[tuple[str, np.ndarray, Fix, float]]:
    for cue in CUES:
        if kind in cue.kinds:
            yield cue.name, np.array([bool(cue.test(text)) for text in texts]), cue.fix, MIN_SHARE_GAP
    for part, fix in (("headline", Fix.HEADLINES), ("subheading", Fix.SUBHEADINGS)):
        titles = [getattr(text, part) for text in texts]
        stories = Counter(
            title for title, _ in sorted(set(zip(titles, (t.story for t in texts), strict=True))) if title
        )
        for title, count in stories.most_common(1):
            if count > 1:
                has = np.array([each == title for each in titles])
                yield f"stock {part} “{title[:40]}”", has, fix, MIN_STOCK_GAP
    # In a poem, a program or a post of one sentence, the first and last words are content.
    if kind not in LONG_PROSE:
        return
    split = [[s for s in sentences(text.body, language) if s.strip()] or [""] for text in texts]
    for place, index, fix in (("opening", 0, Fix.FIRST_SENTENCES), ("ending", -1, Fix.LAST_SENTENCES)):
        phrases = np.array([marks.stock_phrase(pieces[index]) for pieces in split])
        for phrase in sorted({str(Counter(phrases[group]).most_common(1)[0][0]) for group in groups} - {""}):
            yield f"stock {place} “{phrase}”", phrases == phrase, fix, MIN_STOCK_GAP


def _compare_shares(
    cue: str,
    texts: Sequence[Text],
    has: np.ndarray,
    human: np.ndarray,
    group: np.ndarray,
    generator: str,
    fix: Fix,
    gap: float,
) -> Finding:
    table = [[int((has & side).sum()), int((~has & side).sum())] for side in (human, group)]
    shares = float(has[human].mean()), float(has[group].mean())
    p = float(scipy.stats.fisher_exact(table).pvalue) if shares[0] != shares[1] else 1.0
    gap = max(gap, MIN_GENERATOR_GAP) if generator else gap
    marked = np.flatnonzero(has & (human if shares[0] > shares[1] else group))[:EXAMPLES]
    return Finding(cue, *shares, p, generator, fix, [texts[i] for i in marked], abs(shares[0] - shares[1]) >= gap)


def _compare_lengths(
    texts: Sequence[Text], lengths: np.ndarray, human: np.ndarray, group: np.ndarray, generator: str
) -> Finding:
    test = scipy.stats.mannwhitneyu(lengths[human], lengths[group])
    auroc = test.statistic / human.sum() / group.sum()
    means = float(lengths[human].mean()), float(lengths[group].mean())
    large = max(auroc, 1 - auroc) >= MIN_LENGTH_AUROC and abs(means[0] - means[1]) >= MIN_LENGTH_GAP * max(means)
    among = np.flatnonzero(human | group)
    examples = [texts[among[lengths[among].argmin()]], texts[among[lengths[among].argmax()]]]
    p = float(np.nan_to_num(test.pvalue, nan=1))
    return Finding("length", *means, p, generator, Fix.LENGTHS, examples, bool(large))
