"""Methods that learn dependency trees."""

from typing import Literal

from pydantic import Field

from ml_core.catalog.encoders import DEFAULT_ENCODER
from ml_core.catalog.method import Input, Method, Pretrained, Settings


class ParserSettings(Settings):
    encoder: Pretrained = Field(
        DEFAULT_ENCODER, description='a hub name, a folder, or "none" for spelling alone'
    )
    merge: Literal["mean", "max", "first"] = Field(
        "max", description="how a word's pieces become one vector: mean, max or first"
    )
    # The paper takes the last four. A sentence encoder's last layers have let go of the syntax.
    layers: Literal["middle", "last"] = Field(
        "middle", description="which four of the encoder's layers to read: middle or last"
    )
    fine_tune: bool = Field(False, description="train the encoder too, which wants a GPU")
    epochs: int = Field(60, ge=1, description="passes over the trees")


METHODS = [
    Method(
        name="parser",
        family="parsing",
        purpose="A dependency parser and tagger: biaffine attention over a multilingual encoder.",
        paper="Dozat and Manning 2017; El-Kurdi et al., COLING 2020",
        inputs=(
            Input("train", "whole or partial trees, as CoNLL-U", labelled=True, many=True),
            Input("source", "other languages' trees", labelled=True, many=True),
            Input("dev", "trees that choose the best epoch, and score it", labelled=True),
        ),
        settings=ParserSettings,
        output="model",
        function_path="ml_core.parsing.training:train_parser",
        result_path="ml_core.parsing.parser:Parser",
        reads="trees",
    ),
]
