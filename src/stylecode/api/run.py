"""`run`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from stylecode.core.settings import Source
from stylecode.experiment.outcome import Run
from stylecode.experiment.plan import load_plan
from stylecode.experiment.runner import conduct
from stylecode.outputs import Target


def run(
    config: Target,
    *,
    endpoint: str | None = None,
    model: str | None = None,
    parameters: Mapping[str, Any] | None = None,
    concurrency: int | None = None,
    folder: Target | None = None,
    limit: int | None = None,
    code_table: Source = None,
    dry_run: bool = False,
) -> Run:
    """Run the experiment in a YAML config. Running it again repeats only the calls that failed.

    Args:
        config: The config's path, or "experiment" for the bundled one.
        endpoint: The address of an OpenAI-compatible API. The notes are sent there.
        model: The model's name. A folder holds the predictions of one model.
        parameters: Sent with each request, over those of the same name in the config.
        concurrency: How many calls are made at once, in place of the config's number.
        folder: The run's folder, in place of the config's `output`.
        limit: Take only the first so many notes of each split.
        code_table: The codes to choose from, in place of the config's: CDC's order file, or any
            table of codes and descriptions.
        dry_run: Count the calls and give one prompt. Nothing is sent or written.
    """
    plan = load_plan(config, limit, code_table)
    settings = plan.model.overridden(endpoint, model, concurrency, parameters)
    return conduct(plan, settings, plan.output if folder is None else Path(folder), dry_run)
