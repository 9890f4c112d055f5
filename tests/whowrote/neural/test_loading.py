"""Current open models, as tiny copies of their architectures."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import transformers

from generation.backends import Request, Sampling
from generation.backends.local import LocalBackend
from whowrote.errors import Refusal
from whowrote.neural.loading import context_length, locate
from whowrote.neural.training import with_lora

pytestmark = pytest.mark.model

TEXT = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
TEXT |= {"num_key_value_heads": 2, "head_dim": 16, "max_position_embeddings": 4096}


def gemma3(words):
    vision = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.Gemma3Config(
        text_config=TEXT | {"vocab_size": words},
        vision_config=vision | {"image_size": 28, "patch_size": 14},
        mm_tokens_per_image=4,
    )
    return transformers.Gemma3ForConditionalGeneration(config)


def qwen3_5(words):
    layers = {"layer_types": ["linear_attention", "full_attention"], "linear_num_key_heads": 2}
    layers |= {"linear_num_value_heads": 2, "linear_key_head_dim": 8, "linear_value_head_dim": 8}
    config = transformers.Qwen3_5Config(
        text_config=TEXT | layers | {"vocab_size": words},
        vision_config={"depth": 1, "hidden_size": 16, "intermediate_size": 16, "num_heads": 2, "out_hidden_size": 32},
    )
    return transformers.Qwen3_5ForConditionalGeneration(config)


def bart(words):
    config = transformers.BartConfig(vocab_size=words, d_model=16, encoder_layers=1, decoder_layers=1)
    return transformers.BartForConditionalGeneration(config)


@pytest.fixture
def saved(tiny_models, tmp_path):
    def save(build):
        tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_models / "causal")
        build(len(tokenizer)).save_pretrained(tmp_path / "model")
        tokenizer.save_pretrained(tmp_path / "model")
        return locate("model", tmp_path)

    return save


@pytest.mark.parametrize("build", [gemma3, qwen3_5])
def test_a_model_that_also_reads_images_writes_with_its_whole_context(saved, build):
    backend = LocalBackend(saved(build))
    assert context_length(backend.model) == 4096

    requests = [Request("The council", 1), Request("The council met again", 2)]
    replies = dict(backend.write(requests, Sampling(6), lambda done: None))
    assert [replies[index].completion_tokens for index in (0, 1)] == [6, 6]


@pytest.mark.parametrize("build", [gemma3, qwen3_5])
def test_it_takes_adapters_for_tuning(saved, build):
    model = with_lora(saved(build).causal_model(training=True), 2, "CAUSAL_LM")
    assert any(weight.requires_grad for weight in model.parameters())


def test_a_translation_model_is_still_refused(saved):
    with pytest.raises(Refusal, match="not a GPT-type model"):
        saved(bart).causal_model()


class GatedHub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(401)
        self.send_header("X-Error-Code", "GatedRepo")
        self.send_header("Content-Length", "0")
        self.end_headers()

    do_GET = do_HEAD


def test_a_gated_model_says_what_it_needs(tmp_path):
    with HTTPServer(("127.0.0.1", 0), GatedHub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        # The hub's address is read on import.
        environment = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(tmp_path)}
        script = "import pathlib, whowrote.neural.loading as loading; loading.locate('lab/gated', pathlib.Path())"
        ran = subprocess.run(
            [sys.executable, "-c", script],
            env=os.environ | environment | {"HF_HUB_OFFLINE": "0"},
            capture_output=True,
            text=True,
            check=False,
        )
        hub.shutdown()
    assert "Accept its terms at https://huggingface.co/lab/gated, and start whowrote with HF_TOKEN" in ran.stderr
