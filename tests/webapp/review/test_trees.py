import pytest

from ml_core.data.trees import conllu
from ml_core.data.trees.sentences import Sentence
from tests.invented import as_conllu, trees, unannotated
from tests.site import TreeInformant, configure, import_text, new_token, run_jobs
from webapp.annotation.models import Concern, Vote
from webapp.treebank import exporting
from webapp.treebank.models import Tree
from workers.corpus import Corpus

GOLD = trees(12)
TEXTS = {sentence.id: as_conllu([sentence]) for sentence in GOLD}
FIRST = as_conllu(GOLD[:1])
PARTIAL = FIRST.replace("\tnsubj\t", "\t_\t")
WRONG = FIRST.replace("nsubj", "iobj")


@pytest.fixture
def team(treebank):
    import_text(treebank, as_conllu(unannotated(GOLD)), name="raw.conllu", split="train")
    configure(treebank, labels_wanted=3)
    return [TreeInformant(treebank, name) for name in "abc"]


@pytest.fixture
def boss(treebank):
    return TreeInformant(treebank, "lead", "review")


def right(item):
    return TEXTS[conllu.loads(item["conllu"])[0].id]


def annotate(person, text, pk):
    """Skip ahead to one sentence, as the page would be given it, and finish it."""
    while (item := person.hand()[0])["id"] != pk:
        person.save(item, "", action="skip")
    assert person.save(item, text)[0] == ""
    person.member.leases.all().delete()
    return item


@pytest.fixture
def first(treebank, team):
    return treebank.items.order_by("pk").first().pk


def in_force(pk):
    return Tree.objects.get(pk=pk).conllu


def test_a_second_opinion_is_blind_and_the_most_shared_tree_wins(team, first):
    raw = annotate(team[0], WRONG, first)
    seen = annotate(team[1], FIRST, first)
    assert (seen["conllu"], seen["guesses"], "after" in seen) == (raw["conllu"], None, False)
    assert (in_force(first), Concern.objects.get().reason) == (WRONG, "disagreement")
    annotate(team[2], FIRST, first)
    assert in_force(first) == FIRST
    own = team[0].visit("own-sentence", first).context["start"]["items"][0]
    assert own["conllu"] == WRONG
    team[0].save(own, FIRST)
    assert not Concern.objects.exists()


def test_part_of_a_second_opinion_replaces_nothing(team, first):
    annotate(team[0], FIRST, first)
    annotate(team[1], PARTIAL, first)
    assert (in_force(first), Concern.objects.count()) == (FIRST, 0)


def test_a_reviewer_compares_trees_and_the_choice_stands(team, first, boss):
    annotate(team[0], WRONG, first)
    annotate(team[1], FIRST, first)
    page = boss.visit("item", first).context
    assert [[cell.relation for cell in cells] for _, cells in page["rows"]] == [["iobj", "nsubj"]]
    boss.visit("item", first, token=new_token(), choice=page["versions"][1].key)
    team[2].save({"id": first, "base": "blind"}, WRONG)
    assert (in_force(first), Concern.objects.count()) == (FIRST, 0)


def test_a_reviewers_tree_wins_once_it_is_whole_whatever_came_meanwhile(team, first, boss):
    annotate(team[0], WRONG, first)
    annotate(team[1], FIRST, first)
    item = boss.visit("sentence", first).context["start"]["items"][0]
    annotate(team[2], FIRST, first)
    _, item = boss.save(item, PARTIAL)
    assert in_force(first) == FIRST
    boss.save(item, own := WRONG.replace("iobj", "obl"))
    assert (in_force(first), Vote.objects.count(), Concern.objects.count()) == (own, 3, 0)


def test_part_of_a_shared_tree_is_counted_and_never_seeds_a_second_opinion(team, first, boss):
    _, item = team[0].save(team[0].hand()[0], PARTIAL)
    team[1].save(item, FIRST)
    assert "root" not in annotate(team[0], PARTIAL, first)["conllu"]
    assert team[0].visit("own-sentence", first).context["start"]["items"][0]["conllu"] == PARTIAL
    team[2].save({"id": first, "base": "blind"}, PARTIAL, milliseconds=9000)
    record = boss.visit("trust").context["records"][-1]
    assert (record.labels, record.parts, record.seconds) == (0, 1, 9)


def test_a_tree_that_is_left_out_is_not_learned_or_released_until_it_is_redone(
    treebank, team, first, boss
):
    configure(treebank, labels_wanted=1)
    annotate(team[0], WRONG, first)
    boss.visit("person", team[0].member.pk, role="informant", is_left_out="on")
    run_jobs("recount")
    corpus = Corpus(treebank)
    assert (corpus.train, [entry.item for entry in corpus.withheld]) == ([], [first])
    assert "".join(exporting.finished(treebank, "train")) == ""
    annotate(team[1], FIRST, first)
    assert "".join(exporting.finished(treebank, "train")) == FIRST


@pytest.fixture
def known(treebank, team):
    import_text(treebank, as_conllu(GOLD[:8]), name="gold.conllu")
    configure(treebank, labels_wanted=1, check_every=2)


def test_checks_score_arcs_and_leave_the_right_tree_alone(treebank, team, boss, known):
    boss.visit("draw-questions", purpose="check")
    for person, spoil in (team[0], str), (team[1], lambda text: text.replace("nsubj", "iobj")):
        for question in treebank.questions.all():
            gold = in_force(question.item_id)
            person.save({"id": question.item_id, "base": "blind"}, spoil(gold))
            assert in_force(question.item_id) == gold
        person.member.refresh_from_db()
    assert 0.5 < team[1].member.check_score < team[0].member.check_score == 1
    check = next(item for item in team[2].hand() if item["base"] == "blind")
    assert "nsubj" not in str(check)


def test_quick_mode_is_checked_on_the_words_that_it_asks(treebank, boss, known):
    boss.visit("draw-questions", purpose="check")
    configure(treebank, check_every=1)
    person = TreeInformant(treebank, "quick", "quick")
    item = person.hand()[0]
    (answer,), (gold,) = conllu.loads(item["conllu"]), conllu.loads(right(item))
    one, other = (place for place, guess in enumerate(item["guesses"]) if guess["isAsked"])
    answer.nodes[one] = answer.nodes[one]._replace(head=gold.nodes[one].head)
    answer.nodes[other] = answer.nodes[other]._replace(head=gold.nodes[other].head, deprel="dep")
    person.save(item, as_conllu([answer]))
    person.member.refresh_from_db()
    assert (person.member.check_count, person.member.check_score) == (1, 0.5)


def test_an_abandoned_draft_never_unseats_a_finished_tree(treebank, team, first, known):
    item = {"id": first, "base": Tree.objects.get(pk=first).token}
    TreeInformant(treebank, "lead").save(item, WRONG, is_abandoned=True)
    assert (in_force(first), Vote.objects.count()) == (FIRST, 0)


def test_an_imported_tree_comes_back_when_its_editor_is_left_out(treebank, boss):
    import_text(treebank, FIRST, name="gold.conllu")
    reviewer, pk = (
        TreeInformant(treebank, "reviewer", "review", role="reviewer"),
        treebank.items.get().pk,
    )
    reviewer.save({"id": pk, "base": ""}, WRONG)
    assert [version.text for version in boss.visit("item", pk).context["versions"]] == [
        WRONG,
        FIRST,
    ]
    for is_left_out, text in ("on", FIRST), ("", WRONG):
        boss.visit("person", reviewer.member.pk, role="reviewer", is_left_out=is_left_out)
        run_jobs("recount")
        assert in_force(pk) == text


def test_a_question_that_is_joined_away_is_asked_no_more(treebank, team, first, boss, known):
    boss.visit("question", first + 1, purpose="practice")
    assert team[0].hand()[0]["practice"]
    item = boss.visit("sentence", first).context["start"]["items"][0]
    words = [w for sentence in GOLD[:2] for w in sentence.words]
    arcs = [("0", "root")] + [("1", "dep")] * (len(words) - 1)
    nodes = [
        w._replace(id=str(n + 1), head=arcs[n][0], deprel=arcs[n][1]) for n, w in enumerate(words)
    ]
    absorbed = {"item": first + 1, "base": item["after"]["base"]}
    assert boss.save(item, as_conllu([Sentence(nodes)]), absorbs=[absorbed])[0] == ""
    assert ["practice" in item for item in team[0].hand()] == [False, False]


def test_practice_brings_the_right_tree(team, boss, known):
    boss.visit("draw-questions", purpose="practice")
    item = team[0].hand()[0]
    assert item["practice"]["conllu"] == right(item) != item["conllu"]


def test_agreement_is_shown_on_heads_relations_and_tags(treebank, team, boss):
    for item, sentence in zip(treebank.items.order_by("pk"), GOLD[:4], strict=False):
        team[0].save({"id": item.pk, "base": ""}, as_conllu([sentence]))
        team[1].save(
            {"id": item.pk, "base": "blind"}, as_conllu([sentence]).replace("nsubj", "iobj")
        )
    words = [word.deprel for sentence in GOLD[:4] for word in sentence.words]
    figures = boss.visit("trust").context["overall"].values
    assert (figures["heads"], figures["tags"]) == (1, 1)
    assert figures["relations"] == pytest.approx(1 - words.count("nsubj") / len(words))
    assert len(conllu.loads(b"".join(boss.visit("votes").streaming_content).decode())) == 8


def test_a_flag_keeps_the_work_so_far_and_passes_the_sentence_on(team):
    item, partial = team[0].hand()[0], PARTIAL
    for _ in "ab":
        team[0].save(item, partial, action="flag", flag="language", note="?", token="ab" * 8)
    assert item["id"] not in [other["id"] for other in team[0].hand()]
    assert (team[1].hand()[0]["conllu"], Concern.objects.get().reason) == (partial, "language")
