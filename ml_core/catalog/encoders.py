"""The names of encoders, for code that must not load one."""

DEFAULT_ENCODER = "sentence-transformers/LaBSE"
NO_ENCODER = "none"

# The starter model's weights only make sense over these exact vectors.
PINNED_REVISIONS = {DEFAULT_ENCODER: "836121a0533e5664b21c7aacc5d22951f2b8b25b"}
