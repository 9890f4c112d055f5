"""The trials of the Danish study in oTree, with six rotating lists, for benchmarks.trials to compare with."""

import json
from pathlib import Path

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, Page, models, widgets

ARTICLES = json.loads(Path("articles.json").read_text())


class C(BaseConstants):
    NAME_IN_URL = "study"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 16


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    answer = models.StringField(choices=["human", "machine"], widget=widgets.RadioSelect)
    confidence = models.IntegerField(choices=[1, 2, 3, 4, 5], widget=widgets.RadioSelectHorizontal)
    language_errors = models.StringField(choices=["yes", "no"], widget=widgets.RadioSelect)
    factual_errors = models.StringField(choices=["yes", "no"], widget=widgets.RadioSelect)


def article_of(player):
    return ARTICLES[player.id_in_group % 6 * 16 + player.round_number - 1]


class Trial(Page):
    form_model = "player"
    form_fields = ["answer", "confidence", "language_errors", "factual_errors"]

    @staticmethod
    def vars_for_template(player):
        return article_of(player)


def custom_export(players):
    yield ["participant", "position", "article", "source", *Trial.form_fields]
    for player in players:
        article, answers = article_of(player), [player.field_maybe_none(name) for name in Trial.form_fields]
        yield [player.participant.code, player.round_number, article["id"], article["source"], *answers]


page_sequence = [Trial]
