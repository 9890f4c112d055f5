"""Small files of answers to the articles of `make_pool`."""

from experiments.answers.importing import import_responses
from tests.making import as_file


def run_of(participant, answers=4, first=0, **cells):
    return [
        {
            "participant": participant,
            "position": story + 1,
            "article": f"test0-{story}-{('human', 'bot')[story % 2]}",
            "answer": "human",
        }
        | cells
        for story in range(first, first + answers)
    ]


def runs_of(*lengths):
    return [row for number, length in enumerate(lengths) for row in run_of(f"person{number}", length)]


def send(study, rows):
    return import_responses(study, as_file(rows))
