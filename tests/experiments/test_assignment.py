import math
import random
from collections import Counter
from statistics import fmean

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from experiments.assignment.dealing import assign, make_deck
from experiments.assignment.selection import select
from experiments.trials import TRIAL_TYPES
from tests.experiments.simulation import candidates, demand, finishers_until_covered, texts
from whowrote.errors import Refusal

pytestmark = pytest.mark.same_everywhere


def deal(selection, people, seed=0):
    chance, finished, dealt, sets = random.Random(seed), Counter(), Counter(), []
    for _ in range(people):
        articles = assign(selection.quota, candidates(selection, finished, Counter()), dealt, chance)
        finished.update(article.id for article in articles)
        dealt[sum(article.machine for article in articles)] += 1
        sets.append(articles)
    return sets, [finished[i] for i in range(len(selection.items))]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("paired", "generators"), [(False, "a"), (True, "a"), (True, "abcd"), (True, "abc")])
def test_120_people_give_every_article_exactly_20(seed, paired, generators):
    selection = select(texts(48, generators, paired), demand(seed=seed, articles=96))
    sets, counts = deal(selection, selection.quota.people, seed)
    assert (selection.quota.people, set(counts)) == (120, {20})
    assert {sum(article.machine for article in own) for own in sets} == {8}


def test_people_get_fresh_sets_in_fresh_orders():
    sets, _ = deal(select(texts(48), demand()), 120)
    assert len({frozenset(article.id for article in own) for own in sets}) == 120
    for place in range(16):
        assert 40 < sum(own[place].machine for own in sets) < 80


def test_the_same_seed_gives_the_same_assignment():
    first, again, other = (deal(select(texts(20), demand(seed=5)), 4, seed)[0] for seed in (1, 1, 2))
    assert first == again != other


@given(
    stories=st.integers(5, 25),
    generators=st.integers(1, 4),
    paired=st.booleans(),
    trials=st.integers(2, 9),
    share=st.sampled_from([25, 50, 50, 70]),
    trial_type=st.sampled_from(list(TRIAL_TYPES)),
    feedback=st.booleans(),
    seed=st.integers(0, 999),
)
def test_every_set_is_valid_and_the_load_stays_even(
    stories, generators, paired, trials, share, trial_type, feedback, seed
):
    pool = random.Random(seed).sample(texts(stories, "abcd"[:generators], paired), stories * (generators + 1) - 3)
    try:
        selection = select(pool, demand(trial_type, share, trials=trials, judgments=4, feedback=feedback, seed=seed))
    except Refusal:
        assume(False)
    quota = selection.quota
    sets, counts = deal(selection, quota.people, seed)
    for own in sets:
        assert len({article.story for article in own}) == len(own) == trials
    assert Counter(sum(article.machine for article in own) for own in sets) == quota.deck
    # With hardly more stories than trials, everybody must get nearly every story, whichever version is short.
    if len({item[0].story for item in selection.items}) > trials + 2:
        assert sum(max(0, quota.judgments - count) for count in counts) <= 0.05 * sum(counts) + 1
    if not paired:
        machine = {name: size for (side, name), size in quota.strata.items() if side}
        for own in sets:
            mine = Counter(article.generator for article in own if article.machine)
            for name, size in machine.items():
                assert abs(mine[name] - mine.total() * size / sum(machine.values())) < 1


@given(st.integers(1, 40), st.integers(1, 99), st.integers(1, 300), st.booleans())
def test_a_deck_adds_up_to_the_share(trials, share, people, vary):
    deck = make_deck(trials, share / 100, people, range(trials + 1) if vary else None)
    assert sum(deck.values()) == people
    assert sum(k * n for k, n in deck.items()) == round(people * trials * (share / 100))


def counting_score(sets):
    """The best that one can do from feedback alone: guess the class that has come less often."""
    right = []
    for own in sets:
        lead = 0
        for article in own:
            right.append(0.5 if lead == 0 else (lead < 0) == article.machine)
            lead += 1 if article.machine else -1
    return fmean(right)


def test_with_feedback_counting_gains_nothing():
    fixed, varied = (deal(select(texts(48), demand(judgments=60, feedback=f)), 360) for f in (False, True))
    assert counting_score(fixed[0]) == pytest.approx(0.63, abs=0.015)
    assert counting_score(varied[0]) == pytest.approx(0.5, abs=0.015)
    assert set(varied[1]) == {60}


def test_each_pair_is_shown_equally_often_in_both_orders():
    selection = select(texts(24), demand(trials=8, trial_type="pair"))
    sets, counts = deal(selection, selection.quota.people)
    assert (selection.quota.people, set(counts)) == (60, {10})
    assert {sum(article.machine for article in own) for own in sets} == {4}


@pytest.mark.parametrize("at_once", [True, False])
def test_under_drop_out_at_most_122_finishers_cover_every_article(at_once):
    assert fmean(finishers_until_covered(seed, at_once) for seed in range(40)) <= 122


def test_a_selection_spreads_over_generators_and_keeps_topics_alike():
    chosen = select(texts(40, "abcd"), demand(articles=40)).texts()
    assert Counter(text.source for text in chosen) == {"human": 20, "a": 5, "b": 5, "c": 5, "d": 5}
    assert set(Counter(text.story for text in chosen).values()) == {2}


def test_a_selection_can_be_of_one_generator_and_another_share():
    selection = select(texts(40, "ab"), demand(generators=["b"], machine_share=25))
    assert Counter(text.source for text in selection.texts()) == {"human": 40, "b": 13}
    assert selection.quota.people == math.ceil(40 * 20 / 12)


def test_practice_comes_from_stories_outside_the_test():
    selection = select(texts(24), demand(practice=4))
    assert sum(item[0].is_machine for item in selection.practice) == 2
    assert not {item[0].story for item in selection.practice} & {item[0].story for item in selection.items}


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        (
            demand(),
            "needs 16 different stories. That is up to 8 with a human article and 8 with a machine article. .* has 10",
        ),
        (
            demand(trials=4, articles=30),
            "30 articles at 50% are 15 human and 15 machine, and the test split has 10 human",
        ),
        (demand(generators=["other"]), "no usable articles by “other”"),
    ],
)
def test_a_design_that_the_pool_cannot_meet_is_refused_with_the_arithmetic(asked, words):
    with pytest.raises(Refusal, match=words):
        select(texts(10), asked)
