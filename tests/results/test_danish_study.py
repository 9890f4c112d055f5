"""The values that the Danish study's files must give."""

import csv
import io
import json

import pytest

from tests.making import command

TABLE = {
    "humans": (0.58125, 0.5746, 0.6260, 0.5992, 0.5365, 0.6148),
    "majority": (0.6875, 0.6636, 0.7604, 0.7087, 0.6146, 0.7376),
    "paper-bow": (0.8021, 0.8222, 0.7708, 0.7957, 0.8333, 0.8872),
    "paper-tfidf": (0.8021, 0.8085, 0.7917, 0.8000, 0.8125, 0.8898),
    "paper-bert": (0.9271, 0.9767, 0.8750, 0.9231, 0.9792, 0.9748),
}


def results(*options, study="danish"):
    return json.loads(command("results", study, "--json", *options))


def close(values):
    return pytest.approx(values, abs=0.000051)


def test_the_table_and_the_further_values_are_reproduced(danish):
    found = results()
    assert [judge["name"] for judge in found["judges"]] == list(TABLE)
    for judge in found["judges"]:
        human = [judge["human"][name] for name in ("precision", "recall", "f1")]
        assert (judge["accuracy"], *human, judge["machine"]["recall"], judge["auroc"]) == close(TABLE[judge["name"]])
        assert judge["n"] == (1920 if judge["name"] == "humans" else 96)
    assert [row["kappa"] for row in found["agreement"] if row["a"] != "majority"] == close([0.9166, 0.6225, 0.6242])
    assert (found["judges"][0]["d_prime"], found["judges"][0]["criterion"]) == close((0.4129, 0.1149))
    assert (found["articles"][0]["accuracy"], found["articles"][-1]["accuracy"]) == (0.15, 0.95)
    assert (found["judges"][1]["undecided"], found["judges"][1]["accuracy_decided"]) == close((6 / 96, 63 / 90))
    assert found["crowd"][0]["balanced_accuracy"] == close(0.58125)


@pytest.mark.parametrize(("option", "form"), [("crossed", "article+participant"), ("article", "article")])
def test_the_mixed_model_agrees_with_lme4(danish, data, option, form):
    model = results("--random", option)["mixed_model"]
    ours = {term["term"]: (term["estimate"], term["se"]) for term in model["terms"]}
    ours |= {f"sd({row['group']})": (row["sd"], 0) for row in model["random"]}
    with (data / "danish-news/lme4-reference.csv").open() as file:
        reference = {
            r["term"]: (float(r["estimate"]), float(r["se"] or 0)) for r in csv.DictReader(file) if r["random"] == form
        }
    assert ours == {term: pytest.approx(values, abs=0.001) for term, values in reference.items()}
    assert model["terms"][6]["odds_ratio"] == pytest.approx(2.718282 ** model["terms"][6]["estimate"])


def test_an_export_imported_into_a_new_study_gives_the_same_results_and_export(danish, tmp_path):
    (tmp_path / "answers.csv").write_text(exported := command("export", "danish"), newline="")
    command("create_study", "again", "--pool", "danish")
    command("import_responses", "again", tmp_path / "answers.csv")
    assert "120 participants were there already" in command("import_responses", "again", tmp_path / "answers.csv")
    own = {"study": None, "design_hash": None}
    assert results(study="again") | own == results() | own
    assert command("export", "again") == exported


def test_the_page_the_report_the_api_and_the_command_show_the_same_numbers(danish, researcher):
    assert researcher.get(f"/api/studies/{danish.pk}/results/").json() == results()
    page = researcher.get(f"/admin/studies/{danish.pk}/results/").text
    report = researcher.get(f"/admin/studies/{danish.pk}/report.html").getvalue().decode()
    for text in (page, report, command("results", "danish")):
        assert (
            "120 participants told human from machine text with 58.1% balanced accuracy (95% interval 54.3% to 61.9%)"
            in text
        )
        assert "0.977" in text
    assert 'src="data:image/svg+xml' in report
    assert "<link" not in report
    table = researcher.get(f"/admin/studies/{danish.pk}/results/side-by-side.csv").getvalue().decode("utf-8-sig")
    assert float(next(csv.DictReader(io.StringIO(table)))["balanced_accuracy"]) == 0.58125


def test_the_article_browser_filters_by_disagreement(danish, researcher):
    wrong = sum(
        all(p > 0.5 if row["source"] == "human" else p < 0.5 for p in row["p_machine"].values())
        for row in results()["articles"]
    )
    assert f">{wrong} article" in researcher.get(f"/admin/studies/{danish.pk}/articles/?show=all").text
    assert ">96 articles" in researcher.get(f"/admin/studies/{danish.pk}/articles/").text
