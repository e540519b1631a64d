"""`profile`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from stylecode.api.shared import documented, settings_from
from stylecode.core.settings import Choice, Source
from stylecode.errors import InputError
from stylecode.experiment.client import Client, make_store
from stylecode.experiment.corpus import read_corpus
from stylecode.experiment.endpoint import Endpoint
from stylecode.experiment.profiler import Profiler
from stylecode.experiment.prompting import Prompts
from stylecode.experiment.style import Profile, load_profile, load_rubric
from stylecode.outputs import Target
from stylecode.read import files
from stylecode.read.code_table import read_code_table


@documented
def profile(
    file: Source,
    *,
    notes: Source = None,
    note_column: str | None = None,
    endpoint: str | None = None,
    model: str | None = None,
    parameters: Mapping[str, Any] | None = None,
    concurrency: int | None = None,
    limit: int | None = None,
    rubric: Target | None = None,
    replies: Target = "stylecode-replies",
    code_table: Source = None,
    codes: Source = None,
    encounters: Source = None,
    strict: bool = False,
    shared: bool = False,
    id_column: Choice = None,
    code_column: Choice = None,
    score_column: Choice = None,
    coder_column: Choice = None,
    ignore_column: Choice = None,
    where: Choice = None,
    header: Choice = None,
    sheet: Choice = None,
    extract: bool = False,
    ranked: bool = False,
    threshold: Choice = None,
    top_k: Choice = None,
    options: Target | None = None,
) -> Profile:
    """Have a model profile a coding from its `notes`. Without notes, `file` is a YAML profile.

    Args:
        file: The codes to profile, or the path of a profile.
        notes: The notes: a table, a folder of .txt files, or a mapping of id to text.
        note_column: The column with their text.
        endpoint: The address of an OpenAI-compatible API. The notes are sent there.
        model: The model's name. Its key is read from STYLECODE_API_KEY.
        parameters: Sent with each request, such as {"temperature": 0}.
        concurrency: How many calls are made at once. By default 8.
        limit: Take only the first so many notes.
        rubric: The path of a rubric, in place of the bundled one.
        replies: The folder in which replies are stored, so that none is paid for twice.
        code_table: The codes' descriptions: CDC's order file, or any table of them.
    """
    settings = settings_from(locals())
    chosen = load_rubric(rubric)
    if notes is None:
        if not files.is_path(file) or Path(file).suffix.lower() not in (".yaml", ".yml"):
            raise InputError("Give a YAML profile, or a file of codes with --notes NOTES.")
        return load_profile(Path(file), chosen)
    corpus = read_corpus(file, notes, note_column, settings).first(limit)
    client = Client(Endpoint().overridden(endpoint, model, concurrency, parameters), Path(replies))
    profiler = Profiler(client, Prompts(), chosen, read_code_table(code_table))
    make_store(client.store)
    return profiler.profile(corpus)
