"""The largest input that the readers take. docs/formats.md lists the same figures."""

import sys

MAX_UNPACKED_BYTES = 2 * 10**9
MAX_JSON_CHARACTERS = 200 * 10**6  # a JSON document is parsed whole; JSON Lines streams
MAX_ROWS = 5 * 10**6
MAX_LINES_A_ROW = 10  # on average, where a row takes several: CoNLL-U and JSON documents
MAX_COLUMNS = 1000
MAX_ROW_CHARACTERS = 10**6
MAX_LABELS = 200
MAX_CONFUSION_CELLS = 50 * 10**6  # voters, times labels squared
MAX_SENTENCE_LINES = 2000  # of CoNLL-U
MAX_READING_BYTES = 4 * 10**9  # of memory


def cap_memory() -> None:
    """For a process that only reads uploads. A small packed file can unpack to any size."""
    if sys.platform == "linux":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if not 0 <= soft <= MAX_READING_BYTES:
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_READING_BYTES, hard))
