import unicodedata
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from ml_core.data.trees import conllu
from ml_core.data.trees.checks import checked
from tests.browser.steps import PHONE, create_treebank, wait_until_sent
from tests.invented import as_conllu, trees, unannotated
from tests.running_site import wait_for


@pytest.fixture
def editor(page):
    """Open the editor on a new treebank of this text, and return the project's address."""

    def open_on(text, device=page):
        project = create_treebank(page, (text, "train"))
        device.goto(project + "label/")
        expect(device.locator("#canvas")).to_be_visible()
        return project

    return open_on


@pytest.fixture
def phone(new_page, lead_session):
    return new_page(storage_state=lead_session, **PHONE)


def keys(page, script):
    """Press each key. One that begins with a quotation mark is text, and is followed by Enter."""
    for key in script.split():
        if key.startswith('"'):
            page.keyboard.type(key[1:].replace("_", " ") + "\n")
        else:
            page.keyboard.press(key)


def exported(page, project, scope="all"):
    wait_until_sent(page)
    return conllu.loads(page.request.get(f"{project}export/{scope}.conllu").text())


def arcs(sentence):
    return [f"{word.form} {word.head} {word.deprel}" for word in sentence.words]


def form(page, place):
    return page.locator(f'#canvas [data-place="{place}"] .form')


def centre(locator):
    box = locator.bounding_box()
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


def test_a_whole_tree_by_keyboard_alone(page, editor):
    project, lemma = editor("Rain fell today"), unicodedata.normalize("NFD", "pluiè")
    keys(page, f'2 r "subject t "noun l "{lemma} g "rain f "number=sing "Case=Nom Enter')
    keys(page, 'ArrowRight 0 t "verb e "It_rained Control+Enter')
    expect(page.locator("#prompt")).to_contain_text("lacks: Head, Relation, Tag")
    keys(page, 'h ArrowLeft Enter r "advm t "adv Control+Enter')
    ((sentence, problems),) = checked(exported(page, project, "train"))
    assert (problems, sentence.values("translation")) == ([], ["It rained"])
    assert arcs(sentence)[1:] == ["fell 0 root", "today 2 advmod"]
    first = sentence.words[0]
    assert (first.lemma, first.head, first.misc) == ("pluiè", "2", "Gloss=rain")
    assert (first.upos, first.feats) == ("NOUN", "Case=Nom|Number=Sing")


def test_heads_by_two_taps_and_by_a_finger_right_to_left(page, phone, editor):
    project = editor("مەن نان يېدىم", phone)
    assert centre(form(phone, 0))["x"] > centre(form(phone, 2))["x"]
    for place in 0, 2:
        form(phone, place).tap()
    phone.locator('[data-place="0"] [data-column=deprel]').tap()
    phone.get_by_role("option", name="nsubj").tap()
    form(phone, 1).tap()
    touch, path = phone.context.new_cdp_session(phone), [centre(form(phone, n)) for n in (1, 2)]
    for kind, points in ("Start", path[:1]), ("Move", path[1:]), ("End", []):
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    expect(phone.locator("#head-value")).to_have_text("يېدىم")
    phone.get_by_role("button", name="Skip").tap()
    assert arcs(exported(phone, project)[0]) == ["مەن 3 nsubj", "نان 3 _", "يېدىم _ _"]


def test_a_head_by_the_mouse(page, editor):
    editor("Rain fell today")
    form(page, 2).drag_to(form(page, 1))
    expect(page.locator("#prompt")).to_contain_text("belongs to")
    expect(page.locator("#head-value")).to_have_text("fell")


@pytest.mark.parametrize(
    ("script", "problem"),
    [("2 ArrowRight 1", "cycle"), ("0 End 0", "one root"), ('r "zzz', "not a relation")],
)
def test_faults_show_at_once_and_undo_takes_them_back(page, editor, script, problem):
    editor("Rain fell today")
    page.context.set_offline(True)
    keys(page, script)
    expect(page.locator("#problem")).to_contain_text(problem)
    keys(page, "Control+z")
    expect(page.locator("#problem")).to_be_hidden()
    keys(page, "Control+y")
    expect(page.locator("#problem")).to_contain_text(problem)


def test_a_draft_and_its_undo_survive_a_reload(page, editor):
    editor("Rain fell today")
    keys(page, "2 3")
    page.reload()
    expect(page.locator("#head-value")).to_have_text("today")
    keys(page, "Control+z")
    expect(page.locator("#head-value")).to_have_text("fell")


def test_undo_goes_back_to_a_sentence_that_was_sent_too_soon(page, editor):
    project = editor("Run\nRain fell")
    keys(page, '0 t "noun Control+Enter')
    expect(page.locator("#running")).to_have_text("Rain fell")
    keys(page, 'Control+z t "verb Control+Enter')
    expect(page.locator("#running")).to_have_text("Rain fell")
    assert [word.upos for word in exported(page, project, "train")[0].words] == ["VERB"]


def test_the_sentence_just_finished_can_be_joined(page, editor):
    project = editor("Rain\nfell\nDogs bark")
    keys(page, '0 t "noun Control+Enter')
    expect(page.locator("#running")).to_have_text("fell")
    keys(page, 'Shift+J End 1 r "acl t "verb Control+Enter')
    assert [arcs(s) for s in exported(page, project, "train")] == [["Rain 0 root", "fell 1 acl"]]


def test_a_number_that_could_go_on_is_taken_by_the_next_key(page, editor):
    project = editor("a b c d e f g h i j k l")
    keys(page, 'End 1 r "nmod ArrowLeft 1 ArrowLeft 1 2')
    page.get_by_role("button", name="Skip").click()
    assert arcs(exported(page, project)[0])[-3:] == ["j 12 _", "k 1 _", "l 1 nmod"]
    page.keyboard.press("Control+z")
    expect(page.locator("#canvas")).to_be_visible()


def test_words_and_sentences_are_cut_and_joined_with_their_annotation(page, editor):
    project = editor("Ice cream du chefs\nmelts. It drips.")
    keys(page, '2 r "compound ArrowRight 0 End 2 r "nmod s "chef_s')
    keys(page, 'Home m ArrowRight k "de_le j End b')
    keys(page, "Control+z")
    page.get_by_role("button", name="Skip").click()
    first, second = exported(page, project)
    assert first.text == "Ice cream du chefs melts."
    assert [token.form for token in first.tokens()][:2] == ["Ice cream", "du"]
    assert arcs(first)[:4] == ["Ice cream 0 root", "de _ _", "le _ _", "chef 1 nmod"]
    assert second.text == "It drips."


def test_the_table_edits_every_column_and_markup_stays_text(page, editor):
    project = editor("Rain fell")
    keys(page, "v")
    typed = {"FORM": "<b>Snow</b>", "XPOS": "NN", "HEAD": "2", "DEPS": "2:nsubj", "MISC": "A=b"}
    for column, value in typed.items():
        page.get_by_label(f"{column} of 1").fill(value)
    page.reload()
    keys(page, "v")
    page.get_by_label("Add empty node: 1").click()
    expect(form(page, 0)).to_have_text("<b>Snow</b>")
    page.get_by_role("button", name="Skip").click()
    (sentence,) = exported(page, project)
    assert [getattr(sentence.nodes[0], column.lower()) for column in typed] == [*typed.values()]
    assert (sentence.text, sentence.nodes[1].id) == ("<b>Snow</b> fell", "1.1")


def test_a_lead_finds_a_tree_corrects_it_twice_and_saves_its_picture(page):
    gold = trees(3)
    project = create_treebank(page, (as_conllu(gold), "train"))
    page.goto(project + "sentences/?relation=obj")
    page.locator(".hits a").first.click()
    for relation in "iobj", "obl":
        expect(page.locator("#canvas")).to_be_focused()
        keys(page, f'r "{relation} Control+Enter')
        expect(page.locator("#prompt")).to_have_text("Saved.")
    gold[0].nodes[-1] = gold[0].nodes[-1]._replace(deprel="obl")
    assert exported(page, project) == gold
    with page.expect_download() as download:
        keys(page, "p")
    assert {"obl", gold[0].nodes[0].form} <= set(
        ElementTree.parse(download.value.path()).getroot().itertext()
    )


def test_the_parser_suggests_and_learns_from_both_modes_with_no_reload(page, phone):
    files = (as_conllu(trees(12)), "train"), (as_conllu(unannotated(trees(30, seed=1))), "train")
    project = create_treebank(page, *files)
    expect(page.locator("#version")).to_contain_text("in 12 trees")
    expect(page.locator("#training")).to_be_hidden()
    queue = page.locator(".queue").text_content()

    phone.goto(project + "label/")
    expect(phone.locator(".arc.suggested").first).to_be_attached()
    phone.get_by_role("button", name="Accept word").tap()
    expect(phone.locator(".arc:not(.suggested)")).to_have_count(1)
    phone.get_by_role("button", name="and finish").tap()
    expect(page.locator("#version")).to_contain_text("in 13 trees")

    phone.get_by_role("link", name="Quick mode").tap()
    expect(phone.locator("#question")).to_contain_text("Which word")
    while phone.locator("#count").text_content() == "1":
        phone.locator("#running button:enabled").first.tap()
        phone.get_by_role("option").first.tap()
    expect(page.locator("#version")).to_contain_text("in 14 trees")
    wait_for(lambda: page.locator(".queue").text_content() != queue)
    assert len(exported(phone, project, "train")) == 13

    for path in "", "label/", "label/quick/", "sentences/", "import/", "export/", "settings/":
        phone.goto(project + path)
        assert phone.evaluate("document.documentElement.scrollWidth") <= 360, path
