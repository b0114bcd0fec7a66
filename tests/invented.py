"""Invented messages with a planted rule, in two invented languages, and an encoder for both.

A message is urgent when it has words of need. The encoder gives a word and its translation the
same embedding, so it is multilingual in the way that a real one is, and shares no spelling.
"""

import random

from ml_core.data.records import Record
from ml_core.data.trees import conllu
from ml_core.data.trees.sentences import Node, Sentence
from ml_core.data.votes import Vote

NEED = ["trapped", "bleeding", "drowning", "rescue", "injured", "starving"]
CALM = ["thanks", "football", "music", "holiday", "greetings", "recipe"]
FILLER = [
    a + b for a in ("ka", "mo", "ri", "tu", "be", "sa") for b in ("la", "ne", "do", "mi", "pu")
]
RICH_TREE = """# newdoc id = d1
#sent_id=rich
# text = Vámonos al  río Grande.
# a note with no value\x20
1-2\tVámonos\t_\t_\t_\t_\t_\t_\t_\t_
1\tVamos\tir\tVERB\tv\tMood=Imp\t0\troot\t0:root\tGloss=go
2\tnos\tyo\tPRON\t_\tNounClass=Wol1\t1\tobj:refl\t1:obj\t_
2.1\tir\t_\tVERB\t_\t_\t_\t_\t1:conj\t_
3\tal\tal\tADP\t_\t_\t4\tcase\t4:case\tSpacesAfter=\\s\\s
4\trío Grande\trío Grande\tPROPN\t_\t_\t1\tobl\t1:obl:al\tSpaceAfter=No
5\t.\t.\tPUNCT\t_\t_\t1\tpunct\t1:punct\t_

"""
_GREEK = str.maketrans("abcdefghijklmnopqrstuvwxyz", "αβψδεφγηιξκλμνοπϙρστθωϝχυζ")


def translate(text):
    return text.translate(_GREEK)


def messages(count, seed=0, foreign=False, urgent_share=0.35):
    generator = random.Random(seed)
    records = []
    for number in range(count):
        is_urgent = generator.random() < urgent_share
        chosen = generator.choices(NEED if is_urgent else CALM, k=2) + generator.sample(FILLER, 5)
        generator.shuffle(chosen)
        text = translate(" ".join(chosen)) if foreign else " ".join(chosen)
        records.append(Record(text, f"{seed}-{number}", "urgent" if is_urgent else "not_urgent"))
    return records


def is_urgent(text):
    return any(word in text or translate(word) in text for word in NEED)


def as_csv(records, labelled=True):
    rows = [f"{r.id},{r.text},{r.label if labelled else ''}\n" for r in records]
    return "id,text,label\n" + "".join(rows)


def save_encoder(folder, pooling="mean"):
    import torch
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Pooling, Transformer
    from transformers import BertConfig, BertModel, BertTokenizer

    known = NEED + CALM + FILLER
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *known, *map(translate, known)]
    config = BertConfig(
        vocab_size=len(tokens),
        hidden_size=64,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=128,
        max_position_embeddings=64,
    )
    with torch.random.fork_rng(), torch.no_grad():
        torch.manual_seed(0)
        network = BertModel(config)
        embeddings = network.embeddings.word_embeddings.weight
        embeddings *= 20
        embeddings[-len(known) :] = embeddings[5 : 5 + len(known)]
    network.save_pretrained(folder / "plain")
    vocabulary = {token: index for index, token in enumerate(tokens)}
    BertTokenizer(vocabulary, do_lower_case=False).save_pretrained(folder / "plain")
    modules = [Transformer(str(folder / "plain")), Pooling(64, pooling)]
    SentenceTransformer(modules=modules).save(str(folder / "pooled"), create_model_card=False)
    return folder / "pooled"


def trees(count, seed=0, foreign=False):
    """A planted grammar: subject, verb and object, each noun after any adjectives of its own."""
    generator = random.Random(seed)
    sentences = []
    for number in range(count):
        before, after = (generator.sample(CALM, generator.randrange(3)) for _ in range(2))
        subject, verb, end = len(before) + 1, len(before) + 2, len(before) + len(after) + 3
        rows = [
            *((word, "ADJ", subject, "amod") for word in before),
            (generator.choice(FILLER), "NOUN", verb, "nsubj"),
            (generator.choice(NEED), "VERB", 0, "root"),
            *((word, "ADJ", end, "amod") for word in after),
            (generator.choice(FILLER), "NOUN", verb, "obj"),
        ]
        spell = translate if foreign else str
        nodes = [
            Node(str(place), spell(form), upos=upos, head=str(head), deprel=relation)
            for place, (form, upos, head, relation) in enumerate(rows, start=1)
        ]
        text = " ".join(node.form for node in nodes)
        sentences.append(Sentence(nodes, [f"# sent_id = {seed}-{number}", f"# text = {text}"]))
    return sentences


def unannotated(sentences):
    return [Sentence([Node(n.id, n.form) for n in s.nodes], list(s.comments)) for s in sentences]


def as_conllu(sentences):
    return "".join(conllu.chunks(sentences))


def crowd(count, accuracies, seed=0, labels=("a", "b", "c")):
    """Return a vote on each item from each of some people, who are right this often."""
    generator, votes = random.Random(seed), []
    for item in range(count):
        gold = generator.choice(labels)
        for voter, accuracy in enumerate(accuracies):
            is_right = generator.random() < accuracy
            label = gold if is_right else generator.choice([x for x in labels if x != gold])
            votes.append(Vote(f"item-{item}", f"voter-{voter}", label, gold))
    return votes


def as_vote_file(votes, separator=","):
    return "".join(separator.join(r) + "\n" for r in [("item", "worker", "label", "gold"), *votes])
