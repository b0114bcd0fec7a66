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
