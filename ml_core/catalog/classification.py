"""Methods that learn to label a text."""

from pydantic import Field

from ml_core.catalog.encoders import DEFAULT_ENCODER
from ml_core.catalog.method import Input, Method, Pretrained, Settings, Words


class ClassifierSettings(Settings):
    encoder: Pretrained = Field(
        DEFAULT_ENCODER, description='a hub name, a folder, or "none" for character n-grams alone'
    )
    starter: bool = Field(
        True, description="begin from the starter model, for urgency labels and the default encoder"
    )
    order: list[Words] = Field(
        [], description="your own labels from lowest to highest, if they form a scale"
    )


METHODS = [
    Method(
        name="classifier",
        family="classification",
        purpose="The recommended model: encoder vectors and character n-grams, calibrated, with "
        "another language's labels as a prior.",
        paper="After Sarioglu Kayi et al., COLING 2020",
        inputs=(
            Input("train", "labelled texts, in the target language or any other", labelled=True),
            Input("source", "labelled texts from another language or domain", labelled=True),
            Input("unlabelled", "texts like those to be classified", labelled=False),
            Input("dev", "labelled texts to score the result on", labelled=True),
        ),
        settings=ClassifierSettings,
        output="model",
        function_path="ml_core.classify.classifier:train_classifier",
        result_path="ml_core.classify.classifier:Classifier",
    ),
]
