"""Which model to call, where, and with which parameters."""

import json
import re
from collections.abc import Mapping
from typing import Any

import yaml
from pydantic import Field

from stylecode.config import Model
from stylecode.errors import InputError


class _Typed(yaml.SafeLoader):
    """YAML's types, as far as JSON has them. A date stays text, and 1e-3 is a number."""


_Typed.add_constructor(
    "tag:yaml.org,2002:timestamp", yaml.SafeLoader.yaml_constructors["tag:yaml.org,2002:str"]
)
_Typed.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?[0-9.]*[0-9][eE][-+]?[0-9]+$"), "-+.0123456789"
)


def typed(text: str | bytes) -> Any:
    """The value of some YAML. A config's values are all text, and a server wants 0.2 and false."""
    try:
        return yaml.load(text, _Typed)
    except (yaml.YAMLError, ValueError):
        raise InputError("A parameter's value is not valid YAML. Put it in quotes.") from None


class Endpoint(Model):
    """Only the model and the messages are sent by default, since servers differ on all else."""

    endpoint: str | None = None
    name: str | None = None
    key_variable: str = "STYLECODE_API_KEY"
    concurrency: int = Field(default=8, ge=1, le=256)
    timeout: float = Field(default=600, gt=0, le=1e6)
    retries: int = Field(default=4, ge=0)
    parameters: dict[str, Any] = Field(default_factory=dict)

    def overridden(
        self,
        endpoint: str | None = None,
        name: str | None = None,
        concurrency: int | None = None,
        parameters: Mapping[str, Any] | None = None,
    ) -> "Endpoint":
        """With what is given in place of its own. `parameters` replace those of the same name."""
        if concurrency is not None and not 1 <= concurrency <= 256:
            raise InputError("--concurrency must be from 1 to 256.")
        try:
            merged = json.loads(
                json.dumps({**self.parameters, **(parameters or {})}, allow_nan=False)
            )
        except (TypeError, ValueError):
            raise InputError("The parameters must be names with values that JSON has.") from None
        for own in filter(merged.get, ("model", "messages", "stream")):
            raise InputError(f"Remove the parameter {own}: stylecode sets that itself.")
        given = {"endpoint": endpoint, "name": name, "concurrency": concurrency}
        changes = {key: value for key, value in given.items() if value is not None}
        return self.model_copy(update=changes | {"parameters": merged})

    @property
    def signature(self) -> dict[str, object]:
        parameters = json.dumps(self.parameters, sort_keys=True) if self.parameters else None
        return {"model": self.name, "parameters": parameters}
