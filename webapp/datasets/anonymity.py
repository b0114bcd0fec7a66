"""Hiding what could be used to reach the people in a text that is to be published."""

import regex
from django.utils.crypto import salted_hmac

from ml_core.data.trees.sentences import BLANK, Sentence
from webapp.annotation.masking import MASK, masked
from webapp.treebank.masking import masked_trees

_SITES = (
    "twitter x facebook fb instagram instagr tiktok linkedin youtube threads t wa m whatsapp "
    "telegram bsky reddit vk snapchat"
)
_AT = r"(?:[@＠]|&\#64;|%40)"
_ADDRESS = regex.compile(
    rf"(?<![\w.+'-])[\w.+'-]++(?:{_AT}| ?@ (?=[\w-]++\.\w))[\w-]++(?:\.[\w-]++)*+"  # e-mail
    r"|[@＠]\w++(?:[.-]\w++)*+(?:@[\w.-]++)?"  # a handle
    rf"|(?<![\w-])(?:{'|'.join(_SITES.split())})\.(?:com|me|net|app|am)/\K\S++",
    regex.IGNORECASE,
)
# Other comments may name a sender or an annotator.
_IS_PUBLISHED = regex.compile(
    r"#\s*(sent_id|text|translation|translit|english_text|informant|counted)"
)


def anonymous(text: str) -> str:
    """Put a dot for each character of a contact. The length stays."""
    if any(mark in text for mark in "@＠/&%"):  # which spares most texts the far slower pattern
        text = _ADDRESS.sub(lambda found: MASK * len(found[0]), text)
    return masked(text)


def anonymous_trees(sentences: list[Sentence]) -> list[Sentence]:
    return list(map(_cleaned, masked_trees(sentences, anonymous), sentences))


def _cleaned(hidden: Sentence, original: Sentence) -> Sentence:
    """A lemma, a token's words or a transliteration may spell what is hidden another way."""
    nodes, hidden_to = [], 0
    for node, before in zip(hidden.nodes, original.nodes, strict=True):
        if node.form != before.form and node.is_multiword:
            hidden_to = int(node.id.partition("-")[2])
        is_part = node.is_word and int(node.id) <= hidden_to
        if node.form == before.form and not is_part:
            nodes.append(node._replace(lemma=anonymous(node.lemma), misc=anonymous(node.misc)))
            continue
        form = MASK * len(node.form) if is_part else node.form
        lemma = node.lemma if node.is_multiword else form
        misc = BLANK if node.has_space_after else "SpaceAfter=No"
        nodes.append(node._replace(form=form, lemma=lemma, misc=misc))
    comments = [
        f"# {kind}" if kind else line
        for line, kind in zip(hidden.comments, hidden.breaks, strict=True)
        if kind or _IS_PUBLISHED.match(line)
    ]
    cleaned = Sentence(nodes, comments)
    if cleaned.id and anonymous(cleaned.id) != cleaned.id:
        cleaned.set_value("sent_id", "s" + salted_hmac("sent_id", cleaned.id).hexdigest()[:16])
    return cleaned
