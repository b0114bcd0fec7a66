"""Hiding what could be used to reach the people in a text that is to be published."""

import regex

from ml_core.data.trees.sentences import Sentence
from webapp.annotation.masking import MASK, masked
from webapp.treebank.masking import masked_trees

_PROFILES = (
    "twitter|x|facebook|fb|instagram|tiktok|linkedin|youtube|threads|t|wa|m|whatsapp|telegram"
)
_ADDRESS = regex.compile(
    r"(?<![\w.%+'-])[\w.%+'-]++[@＠][\w-]++(?:\.[\w-]++)*+"  # e-mail
    r"|[@＠]\w++(?:\.\w++)*+(?:@[\w.-]++)?"  # a handle
    rf"|(?<![\w-])(?:{_PROFILES})\.(?:com|me|net|org)/\K\S++",
    regex.IGNORECASE,
)


def anonymous(text: str) -> str:
    """Put a dot for each character of a contact. The length stays."""
    return masked(_ADDRESS.sub(lambda found: MASK * len(found[0]), text))


def anonymous_trees(sentences: list[Sentence]) -> list[Sentence]:
    """A lemma or a transliteration may spell a hidden word differently, so those go whole."""
    hidden = masked_trees(sentences, anonymous)
    for sentence, original in zip(hidden, sentences, strict=True):
        for place, (node, before) in enumerate(zip(sentence.nodes, original.nodes, strict=True)):
            if node.form != before.form:
                misc = "_" if node.has_space_after else "SpaceAfter=No"
                lemma = node.lemma if node.is_multiword else node.form
                sentence.nodes[place] = node._replace(lemma=lemma, misc=misc)
            else:
                sentence.nodes[place] = node._replace(misc=anonymous(node.misc))
    return hidden
