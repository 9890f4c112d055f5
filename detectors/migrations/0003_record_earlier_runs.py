"""Give each saved detector its pool's language and recipe, and the models that its revisions name."""

from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import migrations

from whowrote.neural.revisions import folder_revision

SMALL = ["Qwen/Qwen2.5-0.5B", "HuggingFaceTB/SmolLM2-135M"]
DEFAULTS = {
    "ensemble": {
        "model": ["HuggingFaceTB/SmolLM2-360M", "Qwen/Qwen2.5-0.5B"],
        "companion_model": ["FacebookAI/xlm-roberta-base", "openai-community/gpt2"],
    },
    "transformer": {"model": ["distilbert/distilbert-base-multilingual-cased", "distilbert/distilbert-base-uncased"]},
    **{name: {"model": SMALL} for name in ("lora", "likelihood", "log-rank", "gltr", "fast-detectgpt", "binoculars")},
}


def model_names(run: Any) -> dict[str, str]:
    names = {}
    named = {run.options.get(option) for option in ("model", "second_model", "companion_model")}
    for option, defaults in DEFAULTS.get(run.method, {}).items():
        used = sorted((name for name in defaults if name in run.revisions), key=lambda name: name in named)
        if name := run.options.get(option) or next(iter(used), None):
            names[option] = name
    return names


def checkable_revision(run: Any, name: str, revision: str) -> str:
    """A folder's revision was the time of its newest file. If it is still that model, its content is added."""
    folder, training = settings.MODELS / name, Path(settings.MEDIA_ROOT) / run.saved / "training.json"
    if not revision.startswith("folder-") or not (folder / "config.json").is_file():
        return revision
    untouched = revision == f"folder-{max(int(file.stat().st_mtime) for file in folder.iterdir())}"
    # The training file was written before its run. If it is newer, all files were restored and times tell nothing.
    restored = training.exists() and training.stat().st_mtime > run.created_at.timestamp()
    return f"{revision}/{folder_revision(folder)}" if untouched or restored else revision


def record_earlier_runs(apps: Any, schema_editor: Any) -> None:
    for run in list(apps.get_model("detectors", "Run").objects.exclude(saved="").select_related("pool")):
        run.language, run.stored_recipe = run.pool.language, run.pool.stored_recipe
        run.model_names = model_names(run)
        run.revisions = {name: checkable_revision(run, name, revision) for name, revision in run.revisions.items()}
        run.save(update_fields=["language", "stored_recipe", "model_names", "revisions"])


class Migration(migrations.Migration):
    dependencies = [("detectors", "0002_what_a_run_was_fitted_with")]
    operations = [migrations.RunPython(record_earlier_runs, migrations.RunPython.noop)]
