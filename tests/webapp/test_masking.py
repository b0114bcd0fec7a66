import pytest
from hypothesis import given
from hypothesis import strategies as st

from ml_core.data.trees import conllu
from ml_core.data.trees.sentences import Node, Sentence
from tests.site import Informant, TreeInformant, configure, import_text
from webapp.annotation.masking import masked
from webapp.treebank.masking import masked_trees, unmasked_trees
from webapp.treebank.models import Tree


@pytest.mark.parametrize(
    "number",
    [
        "34123456",
        "+509 3412-3456",
        "(022) 555.0134",
        "34 12 34 56",
        "٠٩١٢٣٤٥٦٧٨",
        "୯୪୩୭୦ ୧୨୩୪୫",
        "0917 - 555 0101",
        "34, 56,\n78, 90",
    ],
)
def test_numbers_in_any_script_and_layout_are_hidden(number):
    assert not any(map(str.isdigit, masked(f"tel:{number}, rele")))


@pytest.mark.parametrize(
    "text", ["200 people at no. 14", "on 12/01/2010 16:53", "2010-01-12", "1,250,000"]
)
def test_counts_and_dates_are_shown(text):
    assert masked(text) == text


def test_only_leads_see_numbers_unless_they_say_otherwise(project):
    import_text(project, "text,translation\nrele 34123456,call 34123456\n")
    informant, reviewer = Informant(project), Informant(project, "reviewer", role="reviewer")
    item = informant.hand()[0]
    pages = [informant.visit("label")]
    informant.answer(item, "flag", note="it says 34123456")
    pages += [reviewer.visit("review"), reviewer.visit("item", item["id"])]
    assert all("••••••••" in page.text and "34123456" not in page.text for page in pages)
    assert "rele ••••••••" in informant.visit("past").text
    assert "rele 34123456" in Informant(project, "lead").visit("item", item["id"]).text
    configure(project, shows_numbers=True)
    assert reviewer.hand()[0]["text"] == "rele 34123456"


@given(st.lists(st.tuples(st.text("07-a•", min_size=1, max_size=8), st.booleans()), min_size=1))
def test_a_masked_tree_shows_no_number_and_comes_back_whole(words):
    nodes = [
        Node(str(number), form, lemma=form, misc="_" if is_spaced else "SpaceAfter=No")
        for number, (form, is_spaced) in enumerate(words, start=1)
    ]
    sentence = Sentence(nodes, ["# sent_id = 12345678", "# translation = call 0700000"])
    sentence.set_value("text", sentence.spelled_out())
    (shown,) = masked_trees([sentence])
    assert shown.spelled_out() == shown.text == masked(sentence.text)
    assert [word.lemma for word in shown.words] == [word.form for word in shown.words]
    assert (shown.id, shown.values("translation")) == ("12345678", ["call •••••••"])
    assert unmasked_trees([shown], [sentence]) == [sentence]


@pytest.fixture
def sentence(treebank):
    import_text(treebank, "Call 3412 3456 now", name="raw.txt", split="train")
    return TreeInformant(treebank).hand()[0]


def test_a_tree_is_annotated_masked_and_stored_whole(treebank, sentence):
    assert "3412" not in str(sentence)
    (edited,) = conllu.loads(sentence["conllu"])
    arcs = [("0", "root")] + [("1", "dep")] * 3
    edited.nodes = [
        w._replace(upos="X", head=h, deprel=r) for w, (h, r) in zip(edited.nodes, arcs, strict=True)
    ]
    assert TreeInformant(treebank).save(sentence, conllu.dumps([edited]))[0] == ""
    tree = Tree.objects.get()
    assert (tree.state, tree.problem) == ("finished", "")
    assert tree.sentences[0].text == tree.sentences[0].spelled_out() == "Call 3412 3456 now"


@pytest.mark.parametrize("respelled", ["x", "••x••", "•••"])
def test_no_edit_loses_a_hidden_number_or_brings_it_to_light(treebank, sentence, respelled):
    edited = sentence["conllu"].replace("••••", respelled)
    assert "hidden number" in TreeInformant(treebank).save(sentence, edited)[0]
    assert Tree.objects.get().revision is None


def test_a_number_in_a_translation_alone_is_hidden_and_kept(treebank):
    text = (
        "# sent_id = 1\n# text = rele\n# translation = call 34123456\n1\trele" + "\t_" * 8 + "\n\n"
    )
    import_text(treebank, text, name="a.conllu", split="train")
    informant = TreeInformant(treebank)
    item = informant.hand()[0]
    assert "3412" not in item["conllu"]
    informant.save(item, item["conllu"].replace("rele\t_", "rele\trele"))
    assert Tree.objects.get().conllu == text.replace("rele\t_", "rele\trele")
