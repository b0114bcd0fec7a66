import json
import random

import pytest
import torch

from ml_core import runner
from ml_core.cli import build_parser, execute
from ml_core.data.readers import RecordReader
from ml_core.data.trees.checks import checked
from ml_core.data.trees.sentences import Node, Sentence
from ml_core.errors import InputError
from ml_core.parsing.training import train_parser
from tests.invented import as_conllu, trees

TEST = trees(40, seed=9)


def bare(sentence):
    return Sentence([Node(node.id, node.form) for node in sentence.nodes], sentence.comments)


@pytest.fixture(scope="module")
def parser():
    return train_parser(trees(150), encoder="none", epochs=15)


def test_it_recovers_a_planted_grammar_from_forms_alone(parser):
    assert list(parser.parse(map(bare, TEST))) == TEST


def test_a_sentence_is_read_the_same_whatever_is_beside_it(parser):
    short, long = parser.examples([TEST[0], Sentence(TEST[1].nodes * 5)])
    size = len(short.forms) + 1
    beside = parser([short, long]).arcs[0, :size, :size]
    torch.testing.assert_close(parser([short]).arcs[0], beside, atol=1e-3, rtol=1e-3)


def test_partial_trees_teach_and_broken_ones_do_no_harm():
    generator = random.Random(0)
    partial = [
        Sentence([n if generator.random() < 0.3 else Node(n.id, n.form) for n in sentence.nodes])
        for sentence in trees(300)
    ]
    broken = [Sentence([Node("1", "a", head=head, deprel="Odd")]) for head in ("1", "9", "x", "0")]
    parser = train_parser(partial + broken, encoder="none", epochs=12)
    assert parser.evaluate(TEST)["las"] > 0.95
    assert parser.inventory.relations == ["amod", "nsubj", "obj"]


def test_a_language_with_no_trees_starts_from_another(tiny_encoder):
    parser = train_parser(source=trees(200), encoder=tiny_encoder, epochs=15)
    assert parser.evaluate(trees(40, seed=9, foreign=True))["las"] > 0.9


def test_a_tuned_encoder_is_saved_with_the_parser(tiny_encoder, file, tmp_path):
    inputs = {name: file(f"{name}.conllu", as_conllu(TEST)) for name in ("train", "dev")}
    settings = {"encoder": tiny_encoder, "epochs": 2}
    manifest = runner.run("parser", tmp_path / "tuned", **inputs, **settings, fine_tune=True)
    tuned = runner.load(tmp_path / "tuned")
    assert tuned.evaluate(TEST) == manifest.metrics
    original = train_parser(TEST, **settings).encoder.network.embeddings.LayerNorm.weight
    assert not torch.equal(tuned.encoder.network.embeddings.LayerNorm.weight, original)


def test_the_commands_take_trees_and_raw_text(file, tmp_path, capsys):
    def command(*words):
        assert execute(build_parser()[0], list(map(str, words))) == 0
        return capsys.readouterr().out

    first, second = (file(f"{seed}.conllu", as_conllu(trees(40, seed))) for seed in (1, 2))
    out, flags = tmp_path / "model", ["--encoder", "none", "--epochs", 25]
    command("run", "parser", "--train", first, "--train", second, *flags, "--out", out)
    assert json.loads(command("evaluate", out, second, "--json"))["las"] > 0.95
    parsed = command("predict", out, file("raw.txt", "Music kala rescue mone! Rido trapped tumi."))
    pairs = list(checked(RecordReader(file("parsed.conllu", parsed)).sentences()))
    assert [(len(sentence.words), problems) for sentence, problems in pairs] == [(5, []), (4, [])]


def test_sentences_with_no_annotation_are_refused():
    with pytest.raises(InputError, match="no trees to learn from"):
        train_parser(list(map(bare, TEST)), encoder="none")
