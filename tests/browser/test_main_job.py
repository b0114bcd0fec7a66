import re

from playwright.sync_api import expect

from ml_core.data.readers import read_records
from tests.browser.steps import PHONE, create_project, import_file, invite, message, wait_until_sent
from tests.invented import as_csv, is_urgent, messages
from tests.running_site import wait_for

POOL = as_csv(messages(400, seed=1, foreign=True), labelled=False)


def test_from_import_to_export_with_no_reload(page, new_page, tmp_path):
    project = create_project(page, POOL)
    import_file(page, as_csv(messages(200)), is_source=True)
    phone = new_page(**PHONE)
    invite(page, project, phone, "informant")
    page.goto(project)
    page.evaluate("window.neverReloaded = true")
    top = page.locator(".ranked .text")
    wait_for(lambda: sum(map(is_urgent, top.all_text_contents())) == 8)
    queue = page.locator(".queue").text_content()

    given = {}
    for _ in range(100):
        text = message(phone)
        given[text] = "definitely_urgent" if is_urgent(text) else "not_urgent"
        phone.keyboard.press("2" if is_urgent(text) else "4")
    wait_until_sent(phone)
    expect(page.locator("#labelled")).to_have_text("100")
    expect(page.locator("#score")).to_have_text(re.compile(r"^(9\d|100)$"))
    expect(page.get_by_role("img", name="Learning curve")).to_be_visible()
    assert page.locator(".queue").text_content() != queue
    assert page.evaluate("window.neverReloaded")

    page.get_by_role("link", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    download.value.save_as(tmp_path / "export.csv")
    assert {r.text: r.label for r in read_records(tmp_path / "export.csv")} == given


def test_the_preview_follows_a_correction(page):
    page.goto(create_project(page, "text\nhello\n") + "import/")
    page.get_by_label("Or paste").fill("text\tkreyol\nwe need water\tnou bezwen dlo\n")
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("td.text")).to_have_text("we need water")
    page.get_by_label("Message column").select_option("kreyol")
    expect(page.locator("td.text")).to_have_text("nou bezwen dlo")


def test_a_killed_worker_is_replaced_and_its_work_is_done(page, site):
    site.worker("fast").kill()
    create_project(page, as_csv(messages(100)))
    expect(page.locator("#version")).to_be_visible()


def test_every_page_fits_a_phone(page, new_page, lead_session):
    project = create_project(page, as_csv(messages(150)) + f"9,{'long' * 100},urgent\n")
    expect(page.locator("#score")).to_be_visible()
    phone = new_page(storage_state=lead_session, **PHONE)
    for path in "", "label/", "import/", "export/", "people/", "settings/":
        phone.goto(project + path)
        assert phone.evaluate("document.documentElement.scrollWidth") <= 360, path
