"""Methods for labels that may be wrong."""

from typing import Literal

from pydantic import Field

from ml_core.catalog.method import DATASET, MODEL, Input, Method, Settings, Words


class AggregationSettings(Settings):
    rule: Literal["dawid-skene", "majority"] = Field(
        "dawid-skene", description='"dawid-skene" weighs each person\'s votes; "majority" does not'
    )
    order: list[Words] = Field([], description="your own labels; a tie goes to the later one")


class PseudoLabelSettings(Settings):
    share: float = Field(
        1.0, gt=0, le=1, description="how many of each label's texts to keep, the surest first"
    )


METHODS = [
    Method(
        name="aggregate-votes",
        family="weak labels",
        purpose="One label for each item from several people's, by majority or by how reliable "
        "each person proves.",
        paper="Dawid and Skene, Applied Statistics, 1979",
        inputs=(
            Input("train", "votes: an item, an informant and a label", True, required=True),
            Input("dev", "votes with a gold column, to score the result on", labelled=True),
        ),
        settings=AggregationSettings,
        output="model",
        function_path="ml_core.weak.aggregation:aggregate_votes",
        result_path="ml_core.weak.aggregation:Aggregator",
        reads="votes",
    ),
    Method(
        name="pseudo-label",
        family="weak labels",
        purpose="A model's labels for unlabelled texts, for another model to learn from.",
        paper="Lee, ICML Workshop on Representation Learning, 2013",
        inputs=(
            Input("model", "a trained classifier", labelled=False, required=True, artifact=MODEL),
            Input("unlabelled", "the texts to label", labelled=False, required=True),
        ),
        settings=PseudoLabelSettings,
        output=DATASET,
        function_path="ml_core.weak.pseudo_labels:pseudo_label",
        result_path="ml_core.weak.pseudo_labels:ModelLabelled",
    ),
]
