import pytest
from django.urls import reverse

from ml_core.data.trees import conllu
from tests.invented import as_conllu, trees, unannotated
from tests.site import TreeInformant, import_text, run_jobs
from webapp.treebank import exporting, panels
from webapp.treebank.models import ParserState, Tree
from workers import parse

RAW = trees(40, seed=1)
ANSWERS = {sentence.id: sentence for sentence in RAW}


@pytest.fixture(autouse=True)
def short_turns(monkeypatch, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    monkeypatch.setattr("ml_core.active.tree_loop._PASSES", 10)
    monkeypatch.setattr("workers.slow_parsing.TUNING_EPOCHS", 2)
    yield
    parse._loops.clear()


def add(project, sentences, **details):
    import_text(project, as_conllu(sentences), name="trees.conllu", **details)


def gold(item):
    return ANSWERS[conllu.loads(item["conllu"])[0].id]


def report(project):
    run_jobs()
    assert not project.jobs.exists(), project.jobs.first().cause
    return panels.parser(project)["report"]


def test_trees_teach_the_parser_and_it_suggests_the_next(treebank):
    add(treebank, unannotated(RAW), split="train")
    informant = TreeInformant(treebank)
    assert not report(treebank).has_parser
    for _ in range(25):
        item = informant.hand()[0]
        assert item["guesses"] is None
        informant.save(item, as_conllu([gold(item)]))
    assert report(treebank).trees == 25
    items = informant.hand() + TreeInformant(treebank, "other").hand()
    pairs = [pair for i in items for pair in zip(i["guesses"], gold(i).words, strict=True)]
    assert sum(str(guess["head"]) == word.head for guess, word in pairs) > 0.8 * len(pairs)
    assert len(conllu.loads("".join(exporting.finished(treebank, "train")))) == 25


def test_held_out_sentences_come_bare_and_are_never_learned(treebank):
    add(treebank, trees(30), is_source=True)
    add(treebank, unannotated(RAW[:4]), split="test")
    add(treebank, unannotated(RAW[4:]), split="train")
    assert report(treebank).source_trees == 30
    informant, bare = TreeInformant(treebank), 0
    for _ in range(10):
        item = informant.hand()[0]
        bare += item["guesses"] is None
        assert (item["guesses"] is None) == (gold(item) in RAW[:4])
        informant.save(item, as_conllu([gold(item)]))
    assert (bare, report(treebank).trees, report(treebank).test_count) == (2, 8, 2)


def test_a_copy_of_a_test_sentence_is_not_learned(treebank):
    add(treebank, trees(20), split="train")
    assert report(treebank).trees == 20
    copy = trees(1)[0]
    copy.set_value("sent_id", "again")
    add(treebank, [copy], split="test")
    assert report(treebank).trees == 19


def test_nor_is_a_copy_of_what_a_test_sentence_was_edited_into(treebank):
    add(treebank, unannotated(trees(1, foreign=True)), split="test")
    informant = TreeInformant(treebank)
    informant.save(informant.hand()[0], as_conllu(trees(1)).replace("sent_id = ", "sent_id = b"))
    add(treebank, trees(20), split="train")
    assert report(treebank).trees == 19


def test_quick_mode_asks_about_some_words_and_learns_from_them(treebank):
    informant = TreeInformant(treebank, mode="quick")
    add(treebank, unannotated(RAW), split="train")
    assert informant.hand() == []
    add(treebank, trees(10), split="train")
    heads, item = report(treebank).heads, informant.hand()[0]
    (sentence,) = conllu.loads(item["conllu"])
    asked = [place for place, guess in enumerate(item["guesses"]) if guess["isAsked"]]
    assert 0 < len(asked) < len(sentence.words)
    for place in asked:
        sentence.nodes[place] = gold(item).nodes[place]._replace(upos="_")
    informant.save(item, as_conllu([sentence]))
    assert report(treebank).heads == heads + len(asked)
    assert Tree.objects.get(pk=item["id"]).state == "unfinished"


def test_the_lead_sees_scores_a_curve_errors_and_a_planted_slip(treebank, lead_client, monkeypatch):
    monkeypatch.setattr("workers.parser_reports.MIN_HEADS_TO_TRACE", 100)
    train = trees(120)
    slip = train[5].nodes[-1]
    train[5].nodes[-1] = slip._replace(deprel="nsubj")
    add(treebank, train, split="train")
    add(treebank, trees(20, seed=2), split="test")
    found = report(treebank)
    assert found.scores["las"] > 0.9
    assert len(found.curve) >= 3
    assert {row.relation for row in found.errors} == {"nsubj", "obj", "amod", "root"}
    assert [(arc.word, arc.proposed[0]) for arc in found.disputes] == [(slip.form, "obj")]
    page = lead_client.get(reverse("overview", args=[treebank.pk])).text
    assert all(words in page for words in ("Learning curve", "Errors by relation", "second look"))


def test_a_new_worker_goes_on_from_the_stored_parser(treebank, monkeypatch):
    add(treebank, trees(20), split="train")
    report(treebank)
    parse._loops.clear()
    monkeypatch.setattr("ml_core.nn.training.train", lambda *_: pytest.fail("It trained again."))
    add(treebank, unannotated(RAW), split="train")
    report(treebank)
    assert TreeInformant(treebank).hand()[0]["guesses"]
    assert ParserState.objects.get().weights.storage.listdir("parsers")[1] == [
        ParserState.objects.get().weights.name.split("/")[1]
    ]


def test_an_encoder_out_of_reach_leaves_a_parser_over_spelling(treebank):
    treebank.encoder = "nobody/nothing"
    treebank.save()
    add(treebank, trees(20), split="train")
    assert report(treebank).has_parser
    assert "nobody/nothing" in report(treebank).encoder_trouble


@pytest.fixture
def tune(treebank, tiny_encoder, lead_client):
    treebank.encoder = tiny_encoder
    treebank.save()
    add(treebank, trees(20), split="train")

    def post(**fields):
        lead_client.post(reverse("tuning", args=[treebank.pk]), fields)

    return post


def test_an_unevaluated_tuning_waits_for_the_lead(treebank, tune):
    report(treebank)
    tune()
    report(treebank)
    assert ParserState.objects.get().tuning is None
    tune(activate="")
    assert report(treebank).has_parser
    assert ParserState.objects.get().tuning.las is None


@pytest.mark.parametrize("scores", [(0.8, 0.7), (0.7, 0.8)])
def test_a_tuning_takes_over_only_if_it_wins_on_dev(treebank, tune, monkeypatch, scores):
    add(treebank, trees(20, seed=3), split="dev")
    report(treebank)
    given = iter(scores)
    monkeypatch.setattr("ml_core.parsing.parser.Parser.evaluate", lambda *_: {"las": next(given)})
    tune()
    report(treebank)
    assert bool(ParserState.objects.get().tuning) == (scores[0] > scores[1])


def test_a_tuning_can_be_cancelled(treebank, tune):
    report(treebank)
    tune()
    tune(cancel="")
    report(treebank)
    assert not treebank.tunings.exists()
