"""The ways of choosing what to ask next. `ml_core.active.strategies` holds their code."""

DEFAULT_STRATEGY = "auto"
STRATEGIES = {
    "auto": "Doubtful messages, typical of many and unlike each other",
    "random": "Any message, at random",
    "entropy": "Where the model's probabilities are most even",
    "least-confidence": "Where the model's first choice is weakest",
    "margin": "Where the model's first two choices are closest",
    "density": "Doubtful messages that resemble many others",
    "ranked-batch": "Doubtful messages unlike those already labelled",
    "committee": "Where models trained on resampled labels disagree",
}
DOUBTFUL = 0.4  # the chance of an error, from which an arc is marked and asked about
# `ml_core.active.tree_queries` holds these.
TREE_STRATEGIES = {
    "auto": "The sentences with the most doubt for each word",
    "random": "Any sentence, at random",
}
