import random
import shutil
from collections import Counter

import pytest
import torch
from django.core.management import CommandError

from generation.backends import Reply, Request, Sampling
from generation.backends.finetuning import weighted_loss
from generation.backends.local import LocalBackend, Sampler
from generation.models import TunedModel
from tests.conftest import SMALL_MODEL
from tests.making import article_rows, command, make_pool, prose
from whowrote.articles.models import Article
from whowrote.neural.loading import locate
from whowrote.neural.training import Schedule, train

pytestmark = pytest.mark.model


def draws(logits, written=(), **settings):
    count = 4000
    sampler = Sampler(Sampling(1, **settings), range(count), 0)
    chosen = sampler.choose(torch.tensor([written] * count, dtype=torch.long), torch.tensor([logits] * count))
    counts = Counter(chosen[:, 0].tolist())
    return [counts[token] / count for token in range(len(logits))]


def softmax(*logits):
    return pytest.approx(torch.softmax(torch.tensor(logits), 0).tolist(), abs=0.025)


def test_sampling_settings_mean_what_they_mean_at_openai():
    assert draws([2.0, 1.0, 0.0], temperature=0) == [1, 0, 0]
    assert draws([2.0, 1.0, 0.0], temperature=2) == softmax(1.0, 0.5, 0.0)
    assert draws([0.0, 2.0, 1.0], top_p=0.8) == softmax(-99.0, 2.0, 1.0)
    assert draws([2.0, 1.0, 0.0], [0, 0, 1], frequency_penalty=0.5, presence_penalty=0.25) == softmax(0.75, 0.25, 0.0)


def test_a_text_depends_on_its_seed_and_not_on_its_batch(tiny_models):
    backend = LocalBackend(locate("causal", tiny_models))
    requests = [Request("The council met" + " again" * seed, seed) for seed in range(3)]

    def write(some):
        return {
            some[index].seed: reply.text for index, reply in backend.write(some, Sampling(12, 0.1), lambda done: None)
        }

    assert write(requests) == write(requests[:1]) | write(requests[1:])
    assert len(set(write(requests).values())) == 3


@pytest.mark.django_db(transaction=True)
def test_a_small_real_model_writes_within_the_range():
    make_pool(article_rows(3, ()))
    command("prepare", "pool", "--min-words", 8, "--max-words", 30)
    command("generate", "pool", "--model", SMALL_MODEL, "--temperature", 0.7, "--attempts", 8)
    made = Article.objects.usable().filter(source="SmolLM2-135M")
    assert [8 <= article.words <= 30 for article in made] == [True] * 3
    assert made[0].provenance["model"].startswith(f"{SMALL_MODEL}@")


@pytest.mark.django_db(transaction=True)
def test_a_model_of_the_wrong_kind_is_refused(tiny_models):
    make_pool(article_rows(3, ()))
    with pytest.raises(CommandError, match="not a GPT-type model"):
        command("generate", "pool", "--model", tiny_models / "encoder")


def test_prompt_tokens_weigh_as_much_as_stated(tiny_models):
    model, ids = locate("causal", tiny_models).causal_model(training=True), [5, 6, 7, 8, 9]
    losses = torch.nn.functional.cross_entropy(
        model(torch.tensor([ids])).logits[0, :-1], torch.tensor(ids[1:]), reduction="none"
    )
    total, weight = weighted_loss(model, [(ids, 3), (ids[:4], 3)], 0, 0.01)
    assert total.item() == pytest.approx((0.02 * losses[:2].sum() + 2 * losses[2] + losses[3]).item(), rel=1e-4)
    assert weight.item() == pytest.approx(3.04)


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("method", ["lora", "full"])
def test_tuning_lowers_the_held_out_loss_and_gives_a_generator(tiny_models, method):
    make_pool(article_rows(12, (), split="finetune", words=30) + article_rows(2, (), words=30, seed=1))
    command(
        "finetune",
        "pool",
        "--name",
        method,
        "--model",
        tiny_models / "causal",
        "--method",
        method,
        "--learning-rate",
        0.01,
    )
    curve = TunedModel.objects.get().curve
    assert min(point["held_out"] for point in curve[1:]) < curve[0]["held_out"]
    assert command("generate", "pool", "--model", method, "--try", "--max-tokens", 20).count("Prompt: Report") == 2
    command("split", "pool", "--train", 100)
    assert Article.objects.filter(split="finetune").count() == 12


def test_training_goes_on_from_its_checkpoint_to_the_same_end(tmp_path):
    def trained(checkpoint=None, stop_at=2):
        torch.manual_seed(0)
        model = torch.nn.Linear(1, 1)

        def loss(batch):
            return ((model(torch.tensor(batch)[:, None]) - 3) ** 2).mean()

        def report(share, curve):
            shares.append(share)
            if share >= stop_at:
                raise KeyboardInterrupt

        return train(
            model,
            [1.0, 2.0, 3.0, 4.0],
            loss,
            lambda: loss([2.5]).item(),
            Schedule(4, 2, 0.1),
            report,
            checkpoint,
        )

    shares = []
    whole = trained()
    with pytest.raises(KeyboardInterrupt):
        trained(tmp_path / "checkpoint.pt", 0.6)
    shares.clear()
    assert trained(tmp_path / "checkpoint.pt") == whole
    assert shares[0] == 0.5


@pytest.mark.django_db(transaction=True)
def test_a_source_does_not_go_on_with_a_model_whose_files_have_changed(tiny_models, tmp_path, monkeypatch):
    def write(self, requests, sampling, tick):
        for index, request in enumerate(requests):
            yield index, Reply(prose(random.Random(request.seed), 150), "stop", self.name, 1, 1)

    monkeypatch.setattr(LocalBackend, "write", write)
    folder = shutil.copytree(tiny_models / "causal", tmp_path / "own")
    make_pool(article_rows(2, ()))
    command("generate", "pool", "--model", folder)
    make_pool(article_rows(1, (), seed=1))
    assert "wrote 3 of 3" in command("generate", "pool", "--model", folder)
    make_pool(article_rows(1, (), seed=2))
    shutil.copy(tiny_models / "causal-Instruct" / "model.safetensors", folder)
    with pytest.raises(CommandError, match="have changed"):
        command("generate", "pool", "--model", folder)
