"""A team's whole job, with axe-core looking at every page on the way."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import (
    PHONE,
    assert_accessible,
    create_account,
    create_project,
    create_treebank,
    exported_labels,
    invite,
    message,
    wait_until_sent,
)
from tests.invented import as_conllu, as_csv, messages, trees, unannotated


def ask_two_people(page, project):
    page.goto(project + "trust/")
    page.get_by_label("People for each item").fill("2")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="for practice").click()
    assert_accessible(page)


@pytest.mark.parametrize(("locale", "scheme"), [("ar", "light"), ("si", "dark")])
def test_joining_and_labelling_in_another_language(page, new_page, locale, scheme):
    project = create_project(page, as_csv(messages(20), labelled=False))
    phone = new_page(**PHONE, locale=locale, color_scheme=scheme)
    page.goto(project + "people/")
    page.get_by_role("button", name="Make a link").click()
    link = page.locator(".invitation").text_content()
    for address in "/sign-in/", "/nowhere/", link:
        phone.goto(address)
        assert_accessible(phone)
    create_account(phone, link, locale)
    assert_accessible(phone)
    expect(page.get_by_text("Waiting to join")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Admit").click()
    message(phone)
    expect(phone.locator("html")).to_have_attribute("lang", locale)
    undo, skip = (phone.locator(button).bounding_box()["x"] for button in ("#undo", "#skip"))
    assert (undo > skip) == (locale == "ar")
    assert not phone.locator("#unsent").text_content().isascii()
    expect(phone.locator("#skip")).to_be_in_viewport(ratio=1)
    phone.keyboard.press("1")
    assert_accessible(phone)
    phone.keyboard.press("x")
    assert_accessible(phone)
    phone.goto(project + "past/")
    assert_accessible(phone)


def test_practice_notes_corrections_and_review_of_messages(page, new_page):
    project = create_project(page, "text,label\nWe are trapped,extremely urgent\nCall 34123456,\n")
    ask_two_people(page, project)
    for name, key in ("early", "4"), ("later", "3"):
        phone = new_page(**PHONE)
        invite(page, project, phone, name)
        assert message(phone) == "We are trapped"
        phone.keyboard.press("4")
        expect(phone.get_by_text("The answer is: Extremely urgent")).to_be_visible()
        assert_accessible(phone)
        phone.keyboard.press("1")  # meant for the dialog, so it must label nothing
        phone.get_by_role("button", name="Continue").click()
        assert message(phone) == "Call ••••••••"
        phone.get_by_role("button", name="Flag or note").click()
        phone.get_by_role("textbox").press_sequentially(f"{name} is 1 unsure")
        phone.get_by_role("button", name="Save note").click()
        phone.keyboard.press(key)
        wait_until_sent(phone)
    phone.get_by_role("link", name="My answers").click()
    phone.get_by_role("button", name="Definitely urgent").click()
    expect(phone.get_by_role("button", pressed=True)).to_have_text("Definitely urgent")

    page.get_by_role("link", name="Review").click()
    assert_accessible(page)
    page.get_by_role("link", name="Call 34123456").click()
    expect(page.locator("#history")).to_contain_text("early is 1 unsure")
    assert_accessible(page)
    page.get_by_role("button", name="Somewhat urgent").click()
    expect(page.get_by_text("There is nothing here")).to_be_visible()
    assert exported_labels(page, project)["Call 34123456"] == "somewhat_urgent"


def fill_in(page, sentence, **respelled):
    expect(page.locator("#running")).to_have_text(sentence.text)
    if page.locator("#table").is_hidden():
        page.get_by_role("button", name="Table").click()
    for word in sentence.words:
        for column in "upos", "deprel", "head":
            value = getattr(word, column)
            field = page.get_by_label(f"{column.upper()} of {word.id}", exact=True)
            field.fill(respelled.get(value, value))
    page.get_by_role("button", name="Finish").click()


def test_practice_second_opinions_and_review_of_trees(page, new_page):
    known, new = trees(2)
    project = create_treebank(page, (as_conllu([known, *unannotated([new])]), "train"))
    ask_two_people(page, project)
    for name, relation in ("hasty", "iobj"), ("careful", "nsubj"):
        guest = new_page()
        invite(page, project, guest, name)
        fill_in(guest, known, nsubj=relation)
        count = len(known.words)
        expect(
            guest.get_by_text(f"Words right: {count - (name == 'hasty')} of {count}")
        ).to_be_visible()
        assert_accessible(guest)
        guest.get_by_role("button", name="Continue").click()
        assert_accessible(guest)
        fill_in(guest, new, nsubj=relation)
        wait_until_sent(guest)
    guest.get_by_role("link", name="My answers").click()
    guest.get_by_role("link", name="Open my tree").click()
    guest.get_by_role("button", name="Relation").click()
    assert_accessible(guest)
    guest.goto(project + "label/quick/")
    assert_accessible(guest)

    page.get_by_role("link", name="Review").click()
    page.get_by_role("link", name=new.text).click()
    expect(page.locator(".version .label.wrong")).to_have_text(["iobj", "nsubj"])
    assert_accessible(page)
    page.get_by_role("button", name="Choose this tree").last.click()
    assert page.request.get(project + "export/train.conllu").text() == as_conllu([known, new])
