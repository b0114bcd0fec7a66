"""A lead's whole day, with axe-core looking at every page on the way."""

from playwright.sync_api import expect

from tests.browser.steps import PHONE, assert_accessible, create_project, invite, message
from tests.invented import as_csv, messages

# Headless Chromium shows none, so they are counted where the page makes them.
COUNT_NOTIFICATIONS = """window.told = [];
window.Notification = class { static permission = "granted"; static requestPermission() {}
  constructor(title) { told.push(title); } };"""


def test_from_a_posted_message_to_its_translation_and_handling(page, new_page, lead_session):
    project = create_project(page, as_csv(messages(150)))
    expect(page.locator("#misses")).to_be_visible()
    phone = new_page(**PHONE)
    invite(page, project, phone, "translator")
    page.goto("/tokens/")
    page.get_by_label("What it is for").fill("gateway")
    page.get_by_role("button", name="Make a token").click()
    token = {"Authorization": f"Bearer {page.locator('#secret').text_content()}"}
    assert_accessible(page)

    page.add_init_script(COUNT_NOTIFICATIONS)
    page.goto(project + "triage/")
    page.get_by_role("button", name="Notify me").click()
    items = {"items": [{"text": "trapped drowning rescue"}, {"text": "thanks music"}]}
    url = project.replace("/projects/", "/api/projects/") + "items"
    assert page.request.post(url, data=items, headers=token).status == 201
    row = page.locator(".ranked > li", has_text="trapped drowning rescue").first
    expect(row).to_contain_text("says the model")
    page.wait_for_function("() => told.length === 1")

    row.get_by_role("button", name="Ask an informant").click()
    expect(row).to_contain_text("Waiting for an informant")
    phone.reload()
    expect(phone.locator("#request-text")).to_have_text("trapped drowning rescue")
    assert_accessible(phone)
    phone.locator("#request").get_by_text("Extremely urgent").click()
    phone.get_by_label("Translation").press_sequentially("4 are under a house")
    phone.get_by_label("Place").fill("Jacmel")
    phone.context.set_offline(True)
    phone.get_by_role("button", name="Send").click()
    assert message(phone) == "thanks music"  # and no typed key has answered it
    phone.context.set_offline(False)
    expect(row).to_contain_text("4 are under a house")
    expect(row).to_contain_text("says an informant")
    page.wait_for_function("() => told.length === 2")

    row.get_by_role("button", name="Mark handled").click()
    expect(page.locator(".ranked").get_by_text("Jacmel")).to_have_count(0)
    assert_accessible(page)
    page.get_by_role("button", name="Undo").click()
    expect(row).to_contain_text("Jacmel")

    page.get_by_role("link", name="Set up alerts").click()
    page.get_by_role("slider").fill("99")
    expect(page.get_by_role("heading", name="It would miss these")).to_be_visible()
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Model", exact=True).click()
    expect(page.get_by_text("begin at 99%")).to_be_visible()
    page.get_by_label("A message").fill("holiday greetings")
    page.get_by_role("button", name="Ask the model").click()
    expect(page.locator("#trial strong")).to_have_text("Not urgent")

    page.get_by_role("link", name="Other methods").click()
    page.get_by_role("link", name="classifier").click()
    page.get_by_label("Encoder").select_option("none")
    page.get_by_role("button", name="Run it").click()
    expect(page.get_by_role("heading", name="It made a model")).to_be_visible()
    run = page.url
    page.get_by_role("button", name="Make it the model").click()
    expect(page.locator("#version")).to_contain_text("is pinned")

    small = new_page(storage_state=lead_session, **PHONE)
    paths = ["items/?label=:any", "triage/alerts/", "model/?cell=1-1", "methods/classifier/"]
    for address in run, *(project + path for path in paths):
        small.goto(address)
        assert_accessible(small)
    small.goto("/api/docs")
    expect(small.get_by_text("List Triage").first).to_be_attached()
