"""What the parser sees of a word's spelling, which serves where the encoder knows little."""

import functools
import unicodedata
import zlib

BUCKETS = 2**14
_AFFIX_LENGTHS = range(1, 5)
FEATURES = 2 + 2 * len(_AFFIX_LENGTHS) + 1


@functools.lru_cache(maxsize=2**16)
def spelling_ids(form: str) -> tuple[int, ...]:
    """Hash the word, its shape, and its first and last few characters."""
    word = unicodedata.normalize("NFC", form).casefold()
    shape = unicodedata.category(form[0]) + unicodedata.category(form[-1])
    prefixes = [f"<{word[:length]}" for length in _AFFIX_LENGTHS]
    suffixes = [f"{word[-length:]}>" for length in (*_AFFIX_LENGTHS, 5)]
    features = [f"<{word}>", shape, *prefixes, *suffixes]
    return tuple(zlib.crc32(feature.encode()) % BUCKETS for feature in features)
