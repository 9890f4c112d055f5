"""How many machine texts find their story when the file does not give it. Seconds."""

import csv

from benchmarks.setting import DATA, table

# isort: split
from whowrote.articles.text.recipe import Text
from whowrote.articles.text.versions import find_versions


def rates(path):
    with path.open(encoding="utf-8-sig") as stream:
        rows = [row for row in csv.DictReader(stream) if row["split"] == "test"]
    texts = [Text(row["id"], row["source"], row["story"], original=row["body"]) for row in rows]
    machines = [text for text in texts if text.is_machine]
    humans = [text for text in texts if not text.is_machine]
    matches = find_versions(machines, humans)
    right = sum(match.machine.story == match.human.story for match in matches)

    half = {text.story for text in humans[::2]}
    strangers = [text for text in machines if text.story not in half]
    false_matches = find_versions(strangers, humans[::2])
    shares = [right / len(machines), (len(matches) - right) / len(machines), len(false_matches) / len(strangers)]
    return [f"{share:.0%}" for share in shares]


if __name__ == "__main__":
    files = {path.stem: path for path in sorted((DATA / "small-pools").glob("*.csv"))}
    files["english-news"] = DATA / "english-news/articles.csv"
    header = ["pool", "right story", "wrong story", "joined, where no story is shared"]
    table("The test stories", header, ([name, *rates(path)] for name, path in files.items()))
