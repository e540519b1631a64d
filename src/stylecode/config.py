"""YAML configs: found, read as plain text values, and validated. Nothing in one is ever run."""

import os
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    create_model,
    model_validator,
)

from stylecode import outputs
from stylecode.bundled import CONFIGS
from stylecode.core.settings import OPTIONS, Option, parse_by_input
from stylecode.errors import InputError

MAX_BYTES = 4_000_000
MAX_VALUES = 200_000  # with each alias written out, and a long text counting as several
MAX_DEPTH = 50
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


_M = TypeVar("_M", bound=Model)


def _beside_config(path: Path, info: ValidationInfo) -> Path:
    return Path(os.path.normpath((info.context or Path()) / path.expanduser()))


# A path in a config is relative to the config.
File = Annotated[Path, AfterValidator(_beside_config)]


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _by_input(typed: Any) -> Any:
    """Values by input, which may also be typed as on the command line: pred=NAME."""
    return typed if isinstance(typed, dict) else parse_by_input(_listed(typed))


Files = Annotated[list[File], BeforeValidator(_listed), Field(min_length=1)]  # one, or a list
_Texts = Annotated[list[str], BeforeValidator(_listed)]


def _yaml_type(option: Option) -> Any:
    if option.per_input:
        return Annotated[dict[str, _Texts], BeforeValidator(_by_input)]
    if "|" in option.takes:
        return Literal[*option.takes.split("|")]
    return {"": bool, "FILE": File}.get(option.takes, str)


class _Options(Model):
    @model_validator(mode="before")
    @classmethod
    def _with_underscores(cls, keys: Any) -> Any:
        """A key may be written as on the command line: top-k, or top_k."""
        if not isinstance(keys, dict):
            return keys
        renamed = {key.lstrip("-").replace("-", "_"): value for key, value in keys.items()}
        if len(renamed) < len(keys):
            raise ValueError("an option is given twice, in two spellings")
        for key in (key for key in renamed if key not in OPTIONS):
            raise ValueError(f"{key}: no such key. The shared options are {', '.join(OPTIONS)}")
        return renamed


if TYPE_CHECKING:
    Options = _Options
else:
    _KEYS = {name: (_yaml_type(option) | None, None) for name, option in OPTIONS.items()}
    Options = create_model("Options", __base__=_Options, **_KEYS)


def read_options(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The shared options that a YAML file sets."""
    return read(Path(path), Options).model_dump(exclude_none=True)


def find(name: str | os.PathLike[str], beside: Path = Path()) -> Path:
    """The file of that name, or else the bundled config."""
    for path in (beside / name, beside / f"{name}.yaml", CONFIGS / name, bundled(name)):
        if os.path.isfile(path):  # noqa: PTH113
            return Path(os.path.normpath(path))
    known = ", ".join(sorted(path.stem for path in CONFIGS.glob("*.yaml")))
    raise InputError(f"{name}: no such file. Give a path, or one of the bundled configs: {known}.")


def bundled(name: str | os.PathLike[str]) -> Path:
    return CONFIGS / f"{name}.yaml"


def read(path: Path, model: type[_M]) -> _M:
    """The config as a `model`. From here on, it and every file that it names count as inputs."""
    try:
        values = _plain(_composed(path), path, [MAX_VALUES])
        outputs.protect(chain([path], _named_files(values, path.parent)))
        return model.model_validate(values, context=path.parent)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {str(error.strerror).lower()}.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{path}{line}: not valid YAML: {error.problem}.") from None
    except yaml.YAMLError:
        raise InputError(f"{path}: not YAML text. Save it as UTF-8.") from None
    except RecursionError:
        raise InputError(f"{path}: its values are nested too deeply.") from None
    except ValidationError as error:
        raise InputError(f"{path}: {_first_problem(error)}") from None


def _composed(path: Path) -> Any:
    """The file's tree of nodes, which is built only once a scan has found it within the limits."""
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InputError(f"{path}: it has more than {MAX_BYTES:,} bytes, the limit for YAML.")
    depth = values = 0
    for event in yaml.parse(data, _LOADER):
        values += isinstance(event, yaml.NodeEvent)
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise RecursionError
        if values > MAX_VALUES:
            raise _too_many_values(path)
    return yaml.compose(data, _LOADER)


def _too_many_values(path: Path) -> InputError:
    return InputError(f"{path}: it has more than {MAX_VALUES:,} values, the limit.")


def _named_files(value: Any, folder: Path) -> Iterator[str]:
    """Each text as a path, from the config's folder and from this one, so that none is missed."""
    if isinstance(value, str):
        path = os.path.expanduser(value) if "\0" not in value else ""  # noqa: PTH111
        yield from (f"./{path}", os.path.normpath(folder / path), f"{folder / path}.yaml")
    elif isinstance(value, list | dict):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        for item in (item for key, item in items if key != "output"):
            yield from _named_files(item, folder)


def _plain(node: Any, path: Path, budget: list[int]) -> Any:
    """Scalars stay text, so 60.0 keeps its precision and "no" stays a word."""
    if node is None:
        raise InputError(f"{path}: it is empty.")
    budget[0] -= 1 + len(node.value) // 100
    place = f"{path}, line {node.start_mark.line + 1}"
    if budget[0] < 0:
        raise _too_many_values(path)
    if node.tag.rpartition(":")[2] not in ("str", "seq", "map", "int", "float"):
        raise InputError(f"{place}: a config holds plain values. Remove the tag.")
    if isinstance(node, yaml.ScalarNode):
        return None if not node.style and node.value in ("", "~", "null") else node.value
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, path, budget) for item in node.value]
    mapping: dict[str, Any] = {}
    merged: dict[str, Any] = {}
    for key, value in node.value:
        name, item = str(_plain(key, path, budget)), _plain(value, path, budget)
        if name in mapping:
            raise InputError(f"{path}, line {key.start_mark.line + 1}: {name!r} is given twice.")
        if name == "<<" and isinstance(item, dict):
            merged = item
        else:
            mapping[name] = item
    return {key: value for key, value in (merged | mapping).items() if value is not None}


def _first_problem(error: ValidationError) -> str:
    """A misspelt key also leaves one missing, so it is told first. Else the deepest is."""
    problem = max(error.errors(), key=lambda e: (e["type"] == "extra_forbidden", len(e["loc"])))
    parts = [
        f"[{p}]" if isinstance(p, int) else f".{p}"
        for p in problem["loc"]
        if p != "" and "<" not in str(p)
    ]
    messages = {
        "extra_forbidden": "no such key. Check its spelling",
        "missing": "this key is required",
        "model_type": "should hold keys and values",
    }
    message = messages.get(problem["type"], problem["msg"].removeprefix("Value error, "))
    return f"{''.join(parts).lstrip('.') or 'the file'}: {message.rstrip('.')}."
