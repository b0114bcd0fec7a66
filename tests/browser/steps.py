"""What people do in the browser, by the words on the screen."""

import json

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}
# Browsers trust loopback as they do HTTPS. Under this name it is plain HTTP, as on a LAN.
LAPTOP = "laptop.test"
PASSWORD = "river-bank-9"


def assert_accessible(page):
    found = Axe().run(page).response["violations"]
    assert [(fault["id"], fault["nodes"][0]["html"]) for fault in found] == [], page.url
    width = page.evaluate("document.documentElement.scrollWidth")
    assert width <= page.viewport_size["width"], page.url


def create_account(page, link, name):
    page.goto(link)
    page.locator("[name=username]").fill(name)
    for field in page.locator("[type=password]").all():
        field.fill(PASSWORD)
    page.keyboard.press("Enter")
    page.wait_for_url(lambda url: "/join/" not in url)


def create_project(page, content):
    """Return the address of a new project that holds these messages."""
    page.goto("/")
    page.get_by_role("link", name="New project").click()
    page.get_by_label("Name").fill("Flood")
    page.get_by_role("button", name="Create project").click()
    import_file(page, content)
    return page.url


def import_file(page, content, is_source=False):
    page.get_by_role("link", name="Import", exact=True).click()
    file = {"name": "messages.csv", "mimeType": "text/csv", "buffer": content.encode()}
    page.locator("[type=file]").set_input_files(file)
    page.get_by_label("labelled examples from elsewhere").set_checked(is_source)
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("messages.csv: Added")).to_be_visible()


def create_treebank(page, *files):
    """Return the address of a new treebank. Each file is its text and what to use it for."""
    page.goto("/")
    page.get_by_role("link", name="New treebank").click()
    page.get_by_label("Name").fill("Grammar")
    page.get_by_role("button", name="Create project").click()
    for number, (content, split) in enumerate(files):
        page.get_by_role("link", name="Import", exact=True).click()
        file = {"name": f"{number}.txt", "mimeType": "text/plain", "buffer": content.encode()}
        page.locator("[type=file]").set_input_files(file)
        page.get_by_role("button", name="Preview").click()
        with page.expect_response("**/import/*/"):
            page.get_by_label("Use them for").select_option(split)
        page.get_by_role("button", name="Import").click()
        expect(page.get_by_text(f"{number}.txt: Added")).to_be_visible()
    return page.url


def invite(page, project, guest, name, host="127.0.0.1"):
    page.goto(project + "people/")
    page.get_by_role("button", name="Make a link").click()
    link = page.locator(".invitation").first.text_content()
    create_account(guest, link.replace("127.0.0.1", host), name)
    page.get_by_role("button", name=f"Admit {name}").click()
    guest.wait_for_url("**/label/")


def sign_in(page, name):
    page.locator("[name=username]").fill(name)
    page.locator("[name=password]").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.wait_for_url(lambda url: "/sign-in/" not in url)


def message(page):
    expect(page.locator("#message")).to_be_visible()
    return page.locator("#message").text_content()


def wait_until_sent(page):
    for _ in range(600):
        if not page.evaluate("Object.keys(localStorage).some(key => key.startsWith('outbox'))"):
            return
        page.wait_for_timeout(100)
    raise AssertionError("The outbox did not empty.")


def exported_labels(page, project):
    lines = page.request.get(project + "export/labelled.jsonl").text().splitlines()
    return {row["text"]: row["label"] for row in map(json.loads, lines)}
