import contextlib
import os
from pathlib import Path

import pytest
from django.contrib.auth.models import Group, User
from django.core.cache import cache
from django.db import connection
from django.test import Client
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from experiments.models import Study
from tests import making
from tests.endpoints import MockEndpoint
from tests.sites.running import Site
from whowrote.jobs import running

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M"

hypothesis_settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
hypothesis_settings.load_profile("seeded")


def missing(what):
    """What a contributor may lack, CI must have."""
    if os.environ.get("CI"):
        pytest.fail(what)
    pytest.skip(what)


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("WHOWROTE_TEST_DATA") or Path(__file__).parents[2] / "shared" / "data")
    if not (folder / "danish-news").is_dir():
        missing("The reference data is not there. Set WHOWROTE_TEST_DATA to its folder.")
    return folder


@pytest.fixture(autouse=True)
def _no_keys_or_counts(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "WHOWROTE_ENDPOINTS"):
        monkeypatch.setenv(name, "")
    cache.clear()


@pytest.fixture(autouse=True)
def _no_renewing_in_a_transaction(monkeypatch):
    """Another thread cannot see a job that a test has not committed, and would take its lease for lost."""
    renewing = running._renewing

    def if_committed(progress):
        return contextlib.nullcontext() if connection.in_atomic_block else renewing(progress)

    monkeypatch.setattr(running, "_renewing", if_committed)


@pytest.fixture
def login(db):
    def as_role(*roles):
        user = User.objects.create(username=f"user{User.objects.count()}", is_staff=True)
        user.groups.set(Group.objects.filter(name__in=roles))
        client = Client()
        client.force_login(user, "django.contrib.auth.backends.ModelBackend")
        return client

    return as_role


@pytest.fixture
def researcher(login):
    return login("Researcher")


@pytest.fixture
def danish(db, data):
    """The Danish study, from the authors' own file."""
    folder = data / "danish-news"
    published = folder / "as-published" / "test_data_classifier.csv"
    making.command("import_articles", "danish", published, "--language", "da", "--kind", "news", "--source", "1=human")
    making.command("import_scores", "danish", folder / "scores.csv")
    making.command("create_study", "danish", "--pool", "danish")
    making.command("import_responses", "danish", folder / "responses.csv")

    return Study.named("danish")


@pytest.fixture
def endpoint():
    with MockEndpoint() as running:
        yield running


@pytest.fixture(scope="session")
def tiny_models(tmp_path_factory):
    """Real architectures and a real tokenizer with few, random weights: for what does not depend on good text."""
    import torch
    import transformers

    folder = tmp_path_factory.mktemp("models")
    source = transformers.AutoTokenizer.from_pretrained(SMALL_MODEL)
    chance = making.random.Random(0)
    tokenizer = source.train_new_from_iterator([making.prose(chance, 300, side) for side in (False, True)] * 5, 700)
    shape = {"vocab_size": len(tokenizer), "hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2}
    shape |= {"num_attention_heads": 2, "bos_token_id": 0, "eos_token_id": 0, "pad_token_id": None}
    labels = {"id2label": {0: "Fake", 1: "Real"}, "label2id": {"Fake": 0, "Real": 1}}
    torch.manual_seed(0)
    for name, model in {
        "causal": transformers.LlamaForCausalLM(transformers.LlamaConfig(**shape)),
        "causal-Instruct": transformers.LlamaForCausalLM(transformers.LlamaConfig(**shape)),
        "encoder": transformers.BertForSequenceClassification(transformers.BertConfig(**shape, **labels)),
    }.items():
        model.save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)
    return folder


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path) as running:
        yield running
