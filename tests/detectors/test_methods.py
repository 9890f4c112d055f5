"""One test that every method is held to, and the formulas against their references."""

import random
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from detectors.folds import link, story_folds
from detectors.methods import METHODS
from detectors.methods.interface import Method, Prediction
from detectors.methods.zero_shot import ModelOptions, readings
from detectors.runs import make_method
from detectors.scoring import UNSEEN, Scoring
from tests.conftest import SMALL_MODEL
from tests.detectors.reference import ZERO_SHOT, naive_statistic
from tests.endpoints import completion
from tests.making import article_rows, prose
from whowrote.articles.text.recipe import Text
from whowrote.errors import Refusal
from whowrote.neural import reading
from whowrote.neural.classifying import Classifier
from whowrote.neural.loading import locate

pytestmark = pytest.mark.model

TRAINED = ["ensemble", "bow", "tfidf", "stylometry", "transformer", "lora"]
ALPHABETS = {
    "en": {},
    "da": str.maketrans("aou", "æøå"),
    "ru": str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхийклмнопярстувшжыз"),
}


def texts_of(rows, language="en"):
    return [
        Text(r["id"], r["source"], r["story"], r["split"], body=r["body"].translate(ALPHABETS[language])) for r in rows
    ]


@pytest.fixture
def method(tiny_models, endpoint):
    endpoint.answer = lambda request: completion(
        f"{'AI' if 'delve' in str(request) else 'Human'}, {len(str(request)) % 5 + 1}"
    )

    def make(name, language="en", **options):
        tiny = {"model": str(tiny_models / ("encoder" if name in ("transformer", "pretrained") else "causal"))}
        tiny |= {"companion_model": str(tiny_models / ("causal-Instruct" if language == "en" else "encoder"))}
        tiny |= {
            "machine_label": "fake",
            "base_url": endpoint.url,
            "learning_rate": 0.003 if name == "transformer" else 0.02,
        }
        return make_method(name, tiny | options, language, lambda share, message: None)

    return make


def scores(method, test, others, folder):
    return list(Scoring(test, others, 0, method.stories_needed).scores(method, folder))


def auroc(scored):
    """An abstention counts as 0.5, as it does in a stored run."""
    chances = [0.5 if each.p_machine is None else each.p_machine for each in scored]
    return roc_auc_score([each.text.is_machine for each in scored], chances)


@pytest.mark.parametrize("language", ALPHABETS)
@pytest.mark.parametrize("name", METHODS)
def test_every_method_scores_each_text_alone_and_repeatably_and_abstains_on_one_word(
    name, language, method, tmp_path, monkeypatch
):
    # Random weights point the wrong way half of the time, and a fit that abstains leaves nothing to compare.
    monkeypatch.setattr(
        "detectors.methods.fitting.is_higher_for_machines", lambda columns, _: np.full(columns.shape[1], True)
    )
    others = texts_of(article_rows(6, split="train", words=25, seed=1), language)
    test = texts_of(article_rows(3, words=25), language)
    odd = [
        Text("word", body="Word."),
        Text("empty", body=" ... !"),
        Text("two", body="Two words"),
        replace(test[0], key="long", body=test[0].body * 30),
    ]
    whole = {
        each.text.key: each.p_machine for each in scores(method(name, language), test + odd, others, tmp_path / "a")
    }
    assert (whole.pop("word"), whole.pop("empty")) == (None, None)
    assert len(whole) == 8
    assert all(0 <= chance <= 1 for chance in whole.values())
    (alone,) = scores(method(name, language), [replace(test[1], source="human")], others, tmp_path / "b")
    assert alone.p_machine == pytest.approx(whole[test[1].key], abs=1e-3)


@pytest.mark.parametrize("name", TRAINED)
def test_a_trained_method_learns_real_labels_at_equal_odds_and_nothing_from_shuffled_ones(name, method, tmp_path):
    others, test = (
        texts_of(article_rows(n, "abc", split=s, words=45, seed=n)) for n, s in ((40, "train"), (30, "test"))
    )
    if name == "stylometry":
        others, test = (
            [replace(t, body=t.body + " It was a lovely day." * t.is_machine) for t in part] for part in (others, test)
        )
    scored = scores(method(name, epochs=10, patience=10), test, others, tmp_path / "real")
    assert auroc(scored) > 0.9
    assert all(
        np.mean([(s.p_machine > 0.5) == side for s in scored if s.text.is_machine == side]) > 0.75
        for side in (False, True)
    )
    mixed = [replace(text, source=random.Random(text.key).choice(["human", "a"])) for text in others + test]
    assert auroc(scores(method(name, epochs=2), mixed, [], tmp_path / "shuffled")) == pytest.approx(0.5, abs=0.12)


@pytest.mark.parametrize("name", ZERO_SHOT)
def test_each_zero_shot_formula_matches_its_naive_reference(name, settings, monkeypatch, tmp_path):
    # In bfloat16, batching moves the figures by more than a wrong formula might.
    monkeypatch.setattr("whowrote.neural.loading.inference_dtype", lambda: torch.float32)
    settings.CACHE = tmp_path
    texts = ["The council met on Monday and voted to close the old bridge.", "Purple ideas owe the harbour nine."]
    located = [locate(each, settings.MODELS) for each in (SMALL_MODEL, f"{SMALL_MODEL}-Instruct")]
    expected = [
        naive_statistic(name, [each.causal_model() for each in located], located[0].tokenizer(), text) for text in texts
    ]
    measured = make_method(name, {}, "en", lambda share, message: None).measure(texts)
    assert measured.tolist() == pytest.approx(expected, abs=1e-3)
    assert measured[0] > measured[1]


def test_a_further_method_or_fold_costs_no_new_pass(method, monkeypatch):
    texts = [prose(random.Random(seed), 20) for seed in (901, 902)]
    method("binoculars").measure(texts)
    monkeypatch.setattr(reading, "read", None)
    assert all(method(name).measure(texts).shape == (2,) for name in ZERO_SHOT)


def test_a_long_text_is_read_to_its_end(method, tiny_models):
    start = prose(random.Random(0), 1500)
    texts, detector = [f"{start} The river closed.", f"{start} A doctor asked twice."], method("likelihood")
    (first,), _ = readings(ModelOptions(model=detector.options.model), detector.context, texts)
    assert len(first["rank"]) == len(locate("causal", tiny_models).tokenizer()(texts[0])["input_ids"]) > 1024
    logits = Classifier(locate("encoder", tiny_models)).logits(texts, lambda share: None)
    assert not np.array_equal(logits[0], logits[1])


def test_only_the_last_layers_can_be_trained(tiny_models):
    classifier = Classifier(locate("causal", tiny_models), 2)
    classifier.train_only_last(1)
    assert {name.split(".")[2] if "layers" in name else name for name in classifier.trained_weights()} == {
        "1",
        "model.norm.weight",
        "score.weight",
    }


def test_a_published_classifiers_label_is_stated_and_never_guessed(method):
    with pytest.raises(Refusal, match="Its labels are: Fake, Real"):
        method("pretrained", machine_label="").measure(["Two words"])
    assert method("pretrained").measure(["Two words"]) == -method("pretrained", machine_label="Real").measure(
        ["Two words"]
    )


def test_stylometry_leaves_out_what_does_not_know_the_language_and_says_so(method):
    english, danish = method("stylometry"), method("stylometry", "da")
    assert english.measure(["This is an test. It is a wonderful test."])[0, 1:].tolist() == pytest.approx(
        [0.447, 1, 0.286], abs=0.001
    )
    assert danish.measure(["Det er en prøve."]).shape == (1, 2)
    assert (english.context.notes, "left out" in danish.context.notes[0]) == ([], True)


@given(
    st.lists(st.tuples(st.integers(0, 12), st.integers(0, 40), st.booleans()), min_size=1, max_size=40),
    st.integers(0, 99),
)
def test_folds_never_part_a_story_or_a_body(cases, seed):
    groups = link([[("story", story), ("body", body)] for story, body, _ in cases])
    folds = list(story_folds(np.array([case[2] for case in cases]), groups, seed))
    assert sorted(np.concatenate([held for _, held in folds])) == list(range(len(cases)))
    for fitted_on, held in folds:
        for mark in (0, 1):
            assert not {cases[i][mark] for i in fitted_on} & {cases[i][mark] for i in held}


@pytest.mark.parametrize("with_train_split", [False, True])
def test_no_score_comes_from_a_fit_that_saw_its_story_or_its_unseen_generator(with_train_split, method, tmp_path):
    test = texts_of(article_rows(10, "ab", words=12))
    others = texts_of(article_rows(8, "ab", split="train", words=12, seed=1)) * with_train_split
    others += [
        replace(test[0], key="same story", split="train", body="Another text."),
        replace(test[5], key="same text", story="x", split="train"),
    ]
    story_of = {text.body: text.story for text in others + test}

    class Spy(Method):
        def fit(self, training):
            seen = {story_of[body] for body in training.features}
            sources = " ".join(sorted(set(training.sources)))
            return lambda bodies: Prediction(
                np.array([float(story_of.get(b) in seen) for b in bodies]), np.array([sources] * len(bodies))
            )

    real = method("bow", robustness=True)
    scored = scores(Spy(real.options, real.context), test, others, tmp_path)
    assert {each.p_machine for each in scored} == {0}
    assert len([each for each in scored if not each.variant]) == 30
    assert {(s.author, s.text.source) for s in scored if s.variant == f"{UNSEEN}a"} == {
        ("b human", "a"),
        ("b human", "human"),
    }
