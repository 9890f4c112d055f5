"""Models by name, on the best device there is."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import GatedRepoError

from whowrote.errors import Refusal
from whowrote.neural.revisions import FOLDER, folder_revision, is_revision_of

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


@dataclass(frozen=True)
class Located:
    """One exact version of a model: a folder, or a commit on Hugging Face."""

    name: str
    revision: str
    where: str

    @property
    def version(self) -> str:
        return f"{self.name}@{self.revision}"

    def load(self, auto_class: Any, **more: Any) -> Any:
        pinned = {} if Path(self.where).is_absolute() else {"revision": self.revision}
        try:
            return auto_class.from_pretrained(self.where, trust_remote_code=False, **pinned, **more)
        except (OSError, ValueError) as error:
            _refuse_if_gated(self.name, error)
            raise Refusal(f"The model {self.name} cannot be used here: {str(error).splitlines()[0]}") from error

    def tokenizer(self) -> Any:
        tokenizer = self.load(transformers.AutoTokenizer)
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        return tokenizer

    def is_causal(self) -> bool:
        config = self.load(transformers.AutoConfig)
        architectures = config.architectures or ["CausalLM"]
        if any(name.endswith(("CausalLM", "LMHeadModel")) for name in architectures):
            return True

        # Models that also read images, such as Gemma 3 and Qwen3.5, go by the name that translation models have.
        generates = any(name.endswith("ForConditionalGeneration") for name in architectures)
        return generates and not config.is_encoder_decoder and type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING

    def causal_model(self, *, training: bool = False) -> Any:
        if not self.is_causal():
            raise Refusal(f"{self.name} is not a GPT-type model that predicts the next word.")
        model = self.load(transformers.AutoModelForCausalLM, dtype=torch.float32 if training else inference_dtype())
        return model.to(device()).eval()


def locate(name: str, own_models: Path, revision: str | None = None) -> Located:
    """The given revision, or else the latest, where a folder among the site's own models wins over the hub."""
    folder = own_models / name
    if revision and revision.startswith(FOLDER):
        if not is_revision_of(folder, revision):
            raise Refusal(
                f"The files of the model {name} have changed or gone since it was first used for this, so it would "
                "give other results. Put them back, or start anew: a new detector run, or a new source name."
            )
        return Located(name, revision.partition("/")[0], str(folder))
    if not revision and (folder / "config.json").is_file():
        return Located(name, folder_revision(folder), str(folder))
    try:
        return Located(name, Path(hf_hub_download(name, "config.json", revision=revision)).parent.name, name)
    except (OSError, ValueError) as error:
        _refuse_if_gated(name, error)
        if revision:
            raise Refusal(
                f"Revision {revision} of the model {name} is needed, and cannot be fetched from Hugging Face."
            ) from error
        raise Refusal(
            f"The model {name} was not found on Hugging Face, or the hub cannot be reached. Check the "
            "spelling. A model behind an API needs its base URL."
        ) from error


def _refuse_if_gated(name: str, error: Exception) -> None:
    """transformers wraps the hub's error in one of its own."""
    if isinstance(error, GatedRepoError) or isinstance(error.__cause__, GatedRepoError):
        raise Refusal(
            f"The model {name} is gated. Accept its terms at https://huggingface.co/{name}, and start whowrote with "
            "HF_TOKEN set to an access token of that account."
        ) from error


def device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def inference_dtype() -> torch.dtype:
    """bfloat16 where the hardware has it; emulated, it is slower than float32."""
    if device().type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device().type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if native else torch.float32


def context_length(model: Any) -> int:
    return int(getattr(model.config.get_text_config(), "max_position_embeddings", None) or 1024)
