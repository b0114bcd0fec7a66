import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.steps import LAPTOP, create_account
from tests.running_site import running_site

expect.set_options(timeout=60_000)


# Playwright's event loop must end with this package, since Django refuses queries beside one.
@pytest.fixture(scope="package")
def browser():
    path = shutil.which("chromium") or shutil.which("google-chrome")
    if not path:
        pytest.skip("Install Chromium to run the browser tests.")
    rules = f"--host-resolver-rules=MAP {LAPTOP} 127.0.0.1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[rules])


@pytest.fixture(scope="package")
def site(browser, tmp_path_factory, tiny_encoder):
    variables = {"DRAGOMAN_ENCODERS": tiny_encoder, "DRAGOMAN_ALLOWED_HOSTS": f"127.0.0.1,{LAPTOP}"}
    with running_site(tmp_path_factory.mktemp("site"), **variables) as running:
        yield running


@pytest.fixture(scope="package")
def lead_session(browser, site):
    with browser.new_context() as context:
        create_account(context.new_page(), site.first_link, "lead")
        return context.storage_state()


@pytest.fixture
def new_page(browser, site):
    """Open a page in a browser of its own. A script error fails the test."""
    contexts, errors = [], []

    def open_page(**options):
        contexts.append(browser.new_context(base_url=site.url, **options))
        contexts[-1].on("weberror", lambda event: errors.append(event.error))
        return contexts[-1].new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def page(new_page, lead_session):
    return new_page(storage_state=lead_session)
