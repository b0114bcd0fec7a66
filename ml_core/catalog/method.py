"""The declaration of a method. Its command line and its web form derive from this."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

MODEL, DATASET = "model", "dataset"
# A form offers no other kind of text setting, since any other might be a path or a URL.
PRETRAINED, WORDS = "pretrained", "words"
Pretrained = Annotated[str, Field(json_schema_extra={"format": PRETRAINED})]  # a name or a folder
Words = Annotated[str, Field(json_schema_extra={"format": WORDS})]  # never opened or fetched


class Settings(BaseModel):
    """What every method can be told. Each field becomes a flag and a keyword argument."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    seed: int = Field(0, ge=0, description="the same seed and inputs give the same result")


@dataclass(frozen=True)
class Input:
    """A file of records that a method takes, as the keyword argument `name`."""

    name: str
    purpose: str
    labelled: bool
    required: bool = False
    many: bool = False  # it takes several files, as one list
    artifact: str = ""  # in place of a file, it takes an earlier result of this kind, loaded


@dataclass(frozen=True)
class Method:
    name: str
    family: str
    purpose: str
    paper: str
    inputs: tuple[Input, ...]
    settings: type[Settings]
    output: str  # the kind of artifact. A "dataset" keeps its rows in a file named data.*
    # Import paths, so that listing the catalog loads no learning code.
    function_path: str
    result_path: str
    reads: Literal["records", "trees", "votes"] = "records"

    @property
    def function(self) -> Callable[..., Any]:
        return pkgutil.resolve_name(self.function_path)

    @property
    def result_class(self) -> Any:
        return pkgutil.resolve_name(self.result_path)

    def takes(self, entry: Input, maker: "Method") -> bool:
        """Say whether the result of `maker` can be this input."""
        return maker.reads == self.reads and maker.output == (entry.artifact or DATASET)

    def describe(self) -> dict[str, Any]:
        plain = {
            name: getattr(self, name) for name in ("name", "family", "purpose", "paper", "output")
        }
        inputs = [vars(entry) for entry in self.inputs]
        return {
            **plain,
            "inputs": inputs,
            "settings": self.settings.model_json_schema()["properties"],
        }
