"""Models by name, on the best device there is."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import hf_hub_download

from whowrote.errors import Refusal

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


@dataclass(frozen=True)
class Located:
    """One exact version of a model: a folder, or a commit on Hugging Face."""

    name: str
    revision: str
    where: str

    def load(self, auto_class: Any, **more: Any) -> Any:
        pinned = {} if Path(self.where).is_absolute() else {"revision": self.revision}
        try:
            return auto_class.from_pretrained(self.where, trust_remote_code=False, **pinned, **more)
        except (OSError, ValueError) as error:
            raise Refusal(f"The model {self.name} cannot be used here: {str(error).splitlines()[0]}") from error

    def tokenizer(self) -> Any:
        tokenizer = self.load(transformers.AutoTokenizer)
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        return tokenizer

    def is_causal(self) -> bool:
        architectures = self.load(transformers.AutoConfig).architectures or ["CausalLM"]
        return any(name.endswith(("CausalLM", "LMHeadModel")) for name in architectures)

    def causal_model(self, *, training: bool = False) -> Any:
        if not self.is_causal():
            raise Refusal(f"{self.name} is not a GPT-type model that predicts the next word.")
        model = self.load(transformers.AutoModelForCausalLM, dtype=torch.float32 if training else inference_dtype())
        return model.to(device()).eval()


def locate(name: str, own_models: Path) -> Located:
    """A folder among the site's own models wins over the hub."""
    folder = own_models / name
    if (folder / "config.json").is_file():
        changed = max(int(file.stat().st_mtime) for file in folder.iterdir())
        return Located(name, f"folder-{changed}", str(folder))
    try:
        return Located(name, Path(hf_hub_download(name, "config.json")).parent.name, name)
    except (OSError, ValueError) as error:
        raise Refusal(
            f"The model {name} was not found on Hugging Face, or the hub cannot be reached. Check the "
            "spelling. A model behind an API needs its base URL."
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
    return int(getattr(model.config, "max_position_embeddings", None) or 1024)
