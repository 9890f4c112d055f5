import io
import zipfile

import pytest

from experiments.answers.importing import import_responses
from experiments.design.versions import design_of
from tests.experiments.answers.files import run_of, send
from tests.making import as_file, command, make_pool, make_study
from tests.visitors import Visitor
from tests.whowrote.articles.test_exporting import rows_of

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def pool():
    made = make_pool()
    for article in made.articles.all():
        article.attributes = {"genre": f"={article.story}", "writer": article.source, "age": "-3", "device": "quill"}
        article.save()
    return made


def exported(*options):
    return rows_of(command("export", "study", *options))


@pytest.mark.parametrize("options", [(), ("--full",)])
def test_an_export_has_the_attributes_that_the_study_opened_with(pool, options):
    make_study(pool)
    pool.articles.update(attributes={"genre": "later"})
    Visitor("/s/study/").finish()

    rows = exported(*options)
    assert list(rows[0])[-4:] == ["attribute_age", "attribute_device", "genre", "writer"]
    for row in rows:
        assert (row["genre"], row["writer"]) == (f"'={row['story']}", row["source"])
        assert (row["attribute_age"], row["attribute_device"], row["device"]) == ("-3", "quill", "desktop")


def test_a_pairs_second_text_has_a_column_where_it_differs(pool):
    make_study(pool, trial_type="pair")
    Visitor("/s/study/").finish()

    rows = exported()
    assert [name for name in rows[0] if name.startswith("second_article_")] == ["second_article_writer"]
    assert all(row["second_article"].endswith(row["second_article_writer"]) for row in rows)
    assert all(row["article"].endswith(row["writer"]) for row in rows)


@pytest.mark.parametrize("trial_type", ["single", "pair"])
def test_they_do_not_come_back_as_questions(pool, trial_type):
    study = make_study(pool, trial_type=trial_type)
    Visitor("/s/study/").finish()
    again = make_study(pool, "again", draft=True)

    said = import_responses(again, as_file(command("export", "study").encode()))
    assert [each.name for each in design_of(again).questions] == [each.name for each in design_of(study).questions]
    assert "“genre”" in said


def test_a_column_that_only_shares_an_attributes_name_is_a_question(pool):
    assert "New questions: writer." in send(make_study(pool, draft=True), run_of("ann", writer="human"))


def test_the_packages_codebook_names_them(pool, researcher):
    study = make_study(pool)
    Visitor("/s/study/").finish()
    package = zipfile.ZipFile(io.BytesIO(researcher.get(f"/admin/studies/{study.pk}/package.zip").getvalue()))
    meanings = {row["column"]: row["meaning"] for row in rows_of(package.read("codebook.csv").decode())}
    assert "attribute" in meanings["genre"]
    assert list(meanings) == list(rows_of(package.read("answers.csv").decode())[0])
