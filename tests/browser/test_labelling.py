import pytest
from playwright.sync_api import expect

from tests.browser.steps import PHONE, create_project, exported_labels, message, wait_until_sent
from tests.invented import as_csv, messages


@pytest.fixture
def project(page):
    url = create_project(page, as_csv(messages(40), labelled=False))
    page.goto(url + "label/")
    return url


def test_one_key_labels_skips_or_undoes(page, project):
    first = message(page)
    page.keyboard.press("4")
    page.keyboard.press("u")
    assert message(page) == first
    page.keyboard.press("1")
    skipped = message(page)
    page.keyboard.press("s")
    assert message(page) not in (first, skipped)
    wait_until_sent(page)
    assert exported_labels(page, project) == {first: "extremely_urgent"}


def test_labels_given_with_no_network_outlive_the_page(page, project):
    page.route("**/answers/", lambda route: route.abort())
    given = {}
    for _ in range(5):
        given[message(page)] = "somewhat_urgent"
        page.keyboard.press("3")
    expect(page.get_by_text("Unsent: 5")).to_be_visible()
    page.reload()
    assert message(page) not in given
    page.unroute("**/answers/")
    wait_until_sent(page)
    assert len(given) == 5
    assert exported_labels(page, project) == given


def test_a_double_tap_labels_one_message(page, project):
    first = message(page)
    page.get_by_role("button", name="Not urgent").dblclick()
    wait_until_sent(page)
    assert list(exported_labels(page, project)) == [first]


def test_a_phone_shows_each_text_in_its_direction_with_every_button(page, new_page, lead_session):
    directions = {"SOS نحتاج ماء وطعام الآن": "rtl", "We need water in حلب today": "ltr"}
    project = create_project(page, "\n".join(["text", *directions]))
    phone = new_page(storage_state=lead_session, **PHONE)
    phone.goto(project + "label/")
    for _ in directions:
        expect(phone.locator("#message")).to_have_css("direction", directions[message(phone)])
        for button in phone.locator(".choice, #skip, #undo").all():
            expect(button).to_be_in_viewport(ratio=1)
            assert button.bounding_box()["height"] >= 44
        phone.keyboard.press("4")
    expect(phone.get_by_text("Nothing to do right now")).to_be_visible()
