"""Taking machine texts evenly from the generators and the stories."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, zip_longest

from whowrote.articles.text.recipe import Text


def evenly(machines: Sequence[Text], preferred_stories: Collection[str]) -> Iterator[Text]:
    """The generators take turns, and each takes a story that has been taken least."""
    taken: Counter[str] = Counter()

    def turns(waiting: list[Text]) -> Iterator[Text]:
        while waiting:
            level = min(taken[text.story] for text in waiting)
            passed = []
            for text in waiting:
                if taken[text.story] > level:
                    passed.append(text)
                else:
                    taken[text.story] += 1
                    yield text
            waiting = passed

    by_generator = defaultdict(list)
    for text in sorted(machines, key=lambda text: text.story not in preferred_stories):
        by_generator[text.source].append(text)
    rounds = zip_longest(*map(turns, by_generator.values()))
    return filter(None, chain.from_iterable(rounds))
