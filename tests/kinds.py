"""Made-up texts of each kind, from word lists."""

import random

from tests.making import COMMON, prose

NAMES = [word for word in COMMON if len(word) > 5]


def words(chance, least, most):
    return " ".join(chance.choices(COMMON, k=chance.randint(least, most)))


def essay(chance):
    return "\n\n".join(prose(chance, chance.randint(40, 90)) for _ in range(chance.randint(3, 5)))


def post(chance):
    return words(chance, 6, 25) + chance.choice(["", " 🙂", "!"])


def poem(chance):
    def stanza():
        return "\n".join(f"{'  ' * (line % 2)}{words(chance, 5, 8).capitalize()}," for line in range(4))[:-1] + "."

    return "\n\n".join(stanza() for _ in range(chance.randint(2, 4)))


def dialogue(chance):
    speakers = ("Caller", "Agent")
    return "\n".join(f"{speakers[turn % 2]}: {prose(chance, 8)}" for turn in range(chance.randint(4, 9)))


def statements(chance):
    total, each = chance.sample(NAMES, 2)
    steps = [f"        {total} += {each} * {chance.randint(2, 99)}  # {words(chance, 2, 4)}" for _ in range(3)]
    return "\n".join([f"    {total} = 0", f"    for {each} in items:", *steps, "", f"    return {total}"])


def function(chance):
    return f'def {"_".join(chance.sample(NAMES, 2))}(items):\n    """{prose(chance, 8)}"""\n{statements(chance)}'


WRITERS = {"prose": essay, "short": post, "verse": poem, "dialogue": dialogue, "code": function}


def rows_of(kind, count=12, **columns):
    chance = random.Random(kind)
    return [
        {"id": f"{kind}-{number}", "source": "human", "body": WRITERS[kind](chance), **columns}
        for number in range(count)
    ]
