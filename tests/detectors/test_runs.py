import json

import pytest
from django.core.management import CommandError

from detectors.colouring import start_colouring
from detectors.models import Run
from detectors.runs import make_method, start_detection
from experiments.studies import make_preview
from tests.making import article_rows, command, finish, make_pool, make_study
from whowrote.articles.models import Article
from whowrote.jobs.models import Job

pytestmark = pytest.mark.django_db(transaction=True)


def leaderboard(pool="pool"):
    return json.loads(command("results", "--pool", pool, "--json"))


def split_rows(generators="ab"):
    return article_rows(12, generators, split="train", words=60, seed=1) + article_rows(6, generators, words=60)


def test_a_run_records_what_it_did_and_its_scores_survive_export(tmp_path):
    rows = split_rows()
    make_pool([*rows, rows[-1] | {"id": "short", "body": "Word."}])
    command("detect", "pool", "tfidf", "--seed", 7)
    run = Run.objects.get()
    assert (run.options["seed"], set(run.trained_on)) == (7, {row["id"] for row in rows if row["split"] == "train"})
    assert list(run.scores.filter(abstained=True).values_list("article", "p_machine")) == [("short", 0.5)]
    (tmp_path / "articles.csv").write_text(command("export_articles", "pool"), newline="")
    (tmp_path / "scores.csv").write_text(exported := command("export_scores", "pool"), newline="")
    command("import_articles", "copy", tmp_path / "articles.csv")
    command("import_scores", "copy", tmp_path / "scores.csv")
    assert command("export_scores", "copy") == exported


def test_the_leaderboard_has_generators_authors_and_robustness(researcher):
    rows = [row | {"body": row["body"] + " Zebra zebra zebra." * (row["source"] == "b")} for row in split_rows()]
    pool = make_pool(rows)
    researcher.post(f"/admin/pools/{pool.pk}/detect/", {"detectors": ["tfidf"], "attribute": "on", "robustness": "on"})
    assert finish(Job.objects.get()).state == "done"
    found = leaderboard()
    assert [(row["generator"], row["n"], row["auroc"]) for row in found["by_generator"]] == [("a", 6, 1), ("b", 6, 1)]
    assert found["attribution"][0]["sources"] == ["human", "a", "b"]
    assert found["attribution"][0]["confusion"][2] == [0, 0, 6]
    tests = {row["variant"]: row["n"] for row in found["robustness"]}
    assert tests == {"shortened": 18, "typos": 18, "look-alike letters": 18, "unseen: a": 12, "unseen: b": 12}
    assert found["robustness_quantiles"][0]["highest"] == 1
    assert "Caught at 1% false alarms" in researcher.get(f"/admin/pools/{pool.pk}/leaderboard/").text
    assert researcher.get(f"/admin/pools/{pool.pk}/leaderboard/attribution-1.pdf").content.startswith(b"%PDF")


@pytest.mark.parametrize("method", ["bow", pytest.param("transformer", marks=pytest.mark.model)])
def test_a_saved_detector_scores_other_texts_as_it_scored_its_own(method, request):
    rows = split_rows()
    make_pool(rows)
    options = (
        ["--model", request.getfixturevalue("tiny_models") / "encoder", "--epochs", 1]
        if method == "transformer"
        else []
    )
    command("detect", "pool", method, *options)
    make_pool([row | {"split": "test"} for row in rows[33:]], "other")
    assert "3 articles are unscored because it was fitted on their story" in command(
        "apply_detector", "pool", method, "--to", "other"
    )
    own, applied = (run.scores_by_body() for run in Run.objects.all())
    assert applied == pytest.approx(own, abs=1e-4)
    expected = Run.objects.first().scores.get(article=rows[-1]["id"]).p_machine
    assert f"p_machine is {expected:.3f}" in command("apply_detector", "pool", method, "--text", rows[-1]["body"])
    assert "was fitted on this text" in command("apply_detector", "pool", method, "--text", rows[0]["body"])


def test_pan_pairs_go_in_and_answers_come_out(tmp_path, capsys):
    make_pool(split_rows())
    command("detect", "pool", "tfidf")
    human, machine = (row["body"] for row in article_rows(1, seed=5))
    pairs = [
        ("a", human, machine, [True, False]),
        ("b", machine, human, [False, True]),
        ("c", "Word.", human, [False, True]),
    ]
    (tmp_path / "pairs").write_text(
        "".join(json.dumps({"id": i, "text1": a, "text2": b}) + "\n" for i, a, b, _ in pairs)
    )
    (tmp_path / "truth").write_text(
        "".join(json.dumps({"id": i, "is_human": truth}) + "\n" for i, _, _, truth in pairs)
    )
    answers = [
        json.loads(line)
        for line in command(
            "answer_pairs", "pool", "tfidf", tmp_path / "pairs", "--truth", tmp_path / "truth"
        ).splitlines()
    ]
    assert [(row["id"], round(row["is_human"], 1)) for row in answers] == [("a", 0), ("b", 1), ("c", 0.5)]
    assert f'"c_at_1": {8 / 9:.3f}'[:-1] in capsys.readouterr().err


@pytest.mark.model
def test_a_run_says_when_its_model_also_wrote_the_texts_and_gltr_colours_them(tiny_models, researcher):
    make_pool(article_rows(4, ["causal"], words=15))
    assert "also wrote the articles of causal" in command("detect", "pool", "gltr", "--model", tiny_models / "causal")
    assert list(Run.objects.get().revisions) == [str(tiny_models / "causal")]
    job = finish(start_colouring(article := Article.objects.first()))
    assert "".join(piece for piece, _, _ in job.details["tokens"]) == article.body
    assert researcher.get(job.get_absolute_url()).text.count('" title="') == len(job.details["tokens"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["bow"], "needs at least 4 human and 4 machine stories"),
        (["nope"], "no detector “nope”"),
        (["bow", "--epochs", 2], "does not apply to bow"),
    ],
)
def test_what_cannot_run_says_why(arguments, cause):
    make_pool(article_rows(3))
    with pytest.raises(CommandError, match=cause):
        command("detect", "pool", *arguments)


def test_a_cut_copy_of_a_training_text_is_not_scored():
    rows = article_rows(6, split="train", words=300, seed=1) + article_rows(2)
    make_pool(rows)
    command("detect", "pool", "bow")
    make_pool([row | {"split": "test", "body": row["body"][:500]} for row in rows], "other")
    assert "scored 4 articles" in command("apply_detector", "pool", "bow", "--to", "other")


def test_a_preview_does_not_hold_articles_in_the_test_split():
    make_preview(make_study(make_pool(article_rows(20)), draft=True))
    command("split", "pool", "--train", 60)
    assert "scored 16 articles. Fitted on 24" in command("detect", "pool", "bow")


@pytest.mark.parametrize(("given", "epochs"), [({}, 5), ({"epochs": 4}, 4)])
def test_a_value_that_is_given_wins_over_the_preset_even_if_it_is_the_default(given, epochs):
    job = start_detection(make_pool(), "transformer", {"preset": "danish-paper"} | given)
    options = make_method("transformer", job.arguments["options"], "en", print).options
    assert (options.epochs, options.batch_size) == (epochs, 24)
