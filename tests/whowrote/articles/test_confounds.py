import csv
import json
import random

import pytest
import scipy

from tests.making import article_rows, command, make_pool, make_study
from whowrote.articles.auditing import passes_audit
from whowrote.articles.text.confounds import find_confounds
from whowrote.articles.text.recipe import Text


def unpaired(human, machine):
    sides = {"human": human, "bot": machine}
    return [
        Text(source=source, story=f"{source}{number}", attributes={"a": str(value)} if value != "" else {})
        for source, values in sides.items()
        for number, value in enumerate(values)
    ]


def with_versions(values, stories, generators=("bot",)):
    humans = unpaired(values, [])
    versions = [
        Text(source=source, story=humans[number].story, attributes=humans[number].attributes)
        for number in stories
        for source in generators
    ]
    return humans + versions


@pytest.mark.parametrize(
    ("human", "machine", "compared", "said"),
    [
        (["ode"] * 30 + ["elegy"] * 10, ["ode"] * 10 + ["elegy"] * 30, "values", "ode: human 75%, machine 25%"),
        (range(1900, 1941), [*range(1930, 1971), "unknown"], "order", "median: human 1920, machine 1950"),
        ([f"2019-03-{day}" for day in range(10, 31)], ["2024-01-01"] * 20, "order", "human 2019-03-20, machine 2024"),
        (["1", "3"] * 20, ["2"] * 40, "values", "2: human 0%, machine 100%"),
        ([f"url{n}" for n in range(40)], [""] * 40, "given", "has a value: human 100%, machine 0%"),
        ([f"h{n // 4}" for n in range(2000)], [f"m{n // 3}" for n in range(2000)], "values", "h0: human 0%"),
    ],
)
def test_a_confound_is_found_and_described(human, machine, compared, said):
    (found,) = find_confounds(unpaired(human, machine))
    assert found.compared == compared
    assert said in str(found)


@pytest.mark.parametrize(
    "texts",
    [
        unpaired([f"h{n}" for n in range(300)], [f"m{n}" for n in range(300)]),
        unpaired(["ode"] * 5500 + ["elegy"] * 4500, ["ode"] * 4500 + ["elegy"] * 5500),
        unpaired(["ode"] * 3, ["elegy"] * 3),
        unpaired(["ode"] * 30, ["ode"] * 30),
        unpaired(["1", "1.0", "1,0"] * 9, ["1", "1.0", "1,0"] * 9),
        unpaired(["ode", "elegy"] * 30, []),
        with_versions([f"url{n}" for n in range(300)], range(0, 300, 10)),
        with_versions(["ode", "elegy", ""] * 30, range(90), "abc"),
        with_versions(["ode", "elegy"] * 50, [0, 2, 4], "abcdefghij"),
    ],
    ids=["all differ", "small", "few", "constant", "one number", "one class", "part done", "inherited", "3 stories"],
)
def test_no_warning_without_a_large_and_certain_difference(texts):
    assert find_confounds(texts) == []


def test_the_p_value_of_two_values_is_fishers():
    (found,) = find_confounds(unpaired(["ode"] * 15 + ["elegy"] * 5, ["ode"] * 6 + ["elegy"] * 14))
    assert found.p == pytest.approx(scipy.stats.fisher_exact([[15, 5], [6, 14]]).pvalue, abs=0.003)


def test_many_unrelated_attributes_seldom_warn():
    chance = random.Random(0)

    def attributes():
        return {f"a{n}": chance.choice(["", "1", "2", "3", "4"]) for n in range(8)}

    def pool():
        return [Text(source=("human", "bot")[n % 2], story=str(n), attributes=attributes()) for n in range(60)]

    assert sum(1 for _ in range(40) if find_confounds(pool())) <= 4


def test_the_essays_writers_go_with_the_class(data):
    with (data / "essays/articles.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    texts = [Text(key=row["id"], source=row["source"], attributes={"writer": row["writer"]}) for row in rows]
    (found,) = find_confounds(texts)
    assert (found.attribute, found.p < 0.001) == ("writer", True)


@pytest.mark.django_db(transaction=True)
def test_the_audit_warns_everywhere_and_blocks_nothing(researcher):
    pool = make_pool(article_rows(16))
    assert json.loads(command("audit", "pool", "--json"))["confounds"] == []
    pool.articles.filter(source="human").update(attributes={"genre": "<i>ode"})
    pool.articles.filter(source="bot").update(attributes={"genre": "elegy"})

    assert "Warning: genre is confounded with the class (<i>ode: human 100%, machine 0%" in command("audit", "pool")
    assert "&lt;i&gt;ode" in researcher.get(f"/admin/pools/{pool.pk}/audit/").text
    audit = researcher.get(f"/api/pools/{pool.pk}/audit/").json()
    assert audit["findings"] == []
    assert audit["confounds"][0]["contrasts"][1] == {"name": "elegy", "human": 0, "machine": 1}
    assert passes_audit(pool)
    assert not make_study(pool).is_draft
