"""The largest input that the readers take. docs/formats.md lists the same figures."""

MAX_UNPACKED_BYTES = 2 * 10**9
MAX_JSON_CHARACTERS = 200 * 10**6  # a JSON document is parsed whole; JSON Lines streams
MAX_ROWS = 5 * 10**6
MAX_COLUMNS = 1000
MAX_ROW_CHARACTERS = 10**6
MAX_LABELS = 200
MAX_CONFUSION_CELLS = 50 * 10**6  # voters, times labels squared
MAX_SENTENCE_LINES = 2000  # of CoNLL-U
