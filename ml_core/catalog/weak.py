"""Methods for labels that may be wrong."""

from typing import Literal

from pydantic import Field

from ml_core.catalog.method import Input, Method, Settings


class AggregationSettings(Settings):
    rule: Literal["dawid-skene", "majority"] = Field(
        "dawid-skene", description='"dawid-skene" weighs each person\'s votes; "majority" does not'
    )
    order: list[str] = Field([], description="your own labels; a tie goes to the later one")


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
]
