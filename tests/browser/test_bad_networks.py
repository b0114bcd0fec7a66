import random
from collections import Counter
from contextlib import suppress
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import Error, expect

from tests.browser.steps import (
    LAPTOP,
    PHONE,
    create_project,
    create_treebank,
    invite,
    message,
    sign_in,
    wait_until_sent,
)
from tests.invented import as_conllu, as_csv, messages, trees, unannotated
from tests.running_site import wait_for

LABELS = {
    "1": "extremely_urgent",
    "2": "definitely_urgent",
    "3": "somewhat_urgent",
    "4": "not_urgent",
}
STORED = """async () => {
  const pages = window.caches ? (await caches.keys()).filter((name) => name !== "files") : [];
  return JSON.stringify([{ ...localStorage }, pages]);
}"""


def labels_of(site, name):
    return site.sql(
        """SELECT text, given.label FROM annotation_annotation given
           JOIN projects_item item ON item.id = item_id
           JOIN accounts_user ON accounts_user.id = author_id
           WHERE username = ? AND action = 'label' ORDER BY given.id""",
        name,
    )


def label(phone, key="4"):
    text = message(phone)
    phone.keyboard.press(key)
    return text, LABELS[key]


def end_sign_in_and_leases(site, phone):
    key = next(
        cookie["value"] for cookie in phone.context.cookies() if cookie["name"] == "sessionid"
    )
    site.sql("UPDATE django_session SET expire_date = '2000-01-01' WHERE session_key = ?", key)
    site.sql("UPDATE annotation_lease SET expires_at = '2000-01-01'")


def wait_for_the_copy(phone):
    phone.wait_for_function("() => navigator.serviceWorker.controller")
    while not phone.evaluate("async () => Boolean(await caches.match(location.pathname))"):
        phone.wait_for_timeout(100)


@pytest.fixture
def project(page):
    return create_project(page, as_csv(messages(700), labelled=False))


def test_500_labels_over_plain_http_with_the_network_cut_slowed_and_flapping(
    site, page, project, new_page
):
    phone, generator, given, fates = new_page(**PHONE), random.Random(0), [], Counter()
    invite(page, project, phone, "walker", LAPTOP)
    assert not phone.evaluate("isSecureContext")
    phone.on("dialog", lambda warning: warning.accept())
    network = phone.context.new_cdp_session(phone)

    def work(count):
        given.extend(label(phone, generator.choice("1234")) for _ in range(count))

    def slow_down(latency, speed):
        speeds = {"downloadThroughput": speed, "uploadThroughput": speed}
        network.send(
            "Network.emulateNetworkConditions", {"offline": False, "latency": latency, **speeds}
        )

    def flap(route):
        fates[
            fate := generator.choice(
                ["request lost", "reply lost", "hotspot", "fine", "fine", "fine"]
            )
        ] += 1
        with suppress(Error):  # the page may have been reloaded meanwhile
            if fate == "fine":
                return route.continue_()
            if fate == "hotspot":
                return route.fulfill(body="<h1>Buy more data</h1>")
            if fate == "reply lost":
                url, headers = route.request.url, route.request.all_headers()
                headers["host"] = urlsplit(url).netloc
                assert route.fetch(url=url.replace(LAPTOP, "127.0.0.1"), headers=headers).ok
            return route.abort()

    phone.get_by_role("button", name="Take more for offline work").click()
    expect(phone.locator("#held")).to_have_text("200")
    phone.context.set_offline(True)
    work(150)
    expect(phone.get_by_text("Unsent: 150")).to_be_visible()
    address = phone.url
    with pytest.raises(Error, match="DISCONNECTED"):
        phone.reload()
    end_sign_in_and_leases(site, phone)
    phone.context.set_offline(False)
    phone.wait_for_timeout(500)
    phone.goto(address)
    wait_until_sent(phone)
    assert labels_of(site, "walker") == given  # with nobody signed in

    sign_in(phone, "walker")
    slow_down(400, 6000)
    work(100)
    slow_down(0, -1)
    phone.route("**/label/answers/", flap)
    for _ in range(10):
        work(25)
        phone.wait_for_timeout(300)
        phone.reload()
    phone.unroute_all(behavior="wait")
    wait_until_sent(phone)
    expect(phone.get_by_text("All sent")).to_be_visible()
    assert len(fates) == 4
    assert len(dict(given)) == 500
    assert labels_of(site, "walker") == given


def test_the_installed_app_opens_and_goes_on_with_no_network(site, page, project, new_page):
    phone = new_page(**PHONE)
    invite(page, project, phone, "installer")
    wait_for_the_copy(phone)
    faults = phone.context.new_cdp_session(phone).send("Page.getInstallabilityErrors")
    assert {fault["errorId"] for fault in faults["installabilityErrors"]} <= {"in-incognito"}
    phone.context.set_offline(True)
    given = []
    for _ in range(3):
        given += [label(phone) for _ in range(5)]
        phone.goto("/")
        phone.reload()
    expect(phone.get_by_text("Unsent: 15")).to_be_visible()
    expect(phone.locator("#count")).to_have_text("15")
    phone.context.set_offline(False)
    wait_until_sent(phone)
    assert len(dict(given)) == 15
    assert labels_of(site, "installer") == given


def test_a_shared_phone_keeps_no_texts_and_no_answer_changes_its_name(
    site, page, project, new_page
):
    phone = new_page(**PHONE)
    invite(page, project, new_page(), "sister")
    invite(page, project, phone, "brother")
    wait_for_the_copy(phone)
    address, other_tab = phone.url, phone.context.new_page()
    other_tab.goto(address)
    message(other_tab)
    phone.context.route("**/label/*/", lambda route: route.abort())
    phone.context.set_offline(True)
    given, seen = [label(phone) for _ in range(3)], message(phone)
    assert seen in phone.evaluate(STORED)
    phone.get_by_role("button", name="Sign out").click()
    expect(phone.get_by_text("not sent yet: 3")).to_be_visible()
    for tab in phone, other_tab:
        expect(tab.get_by_role("heading", name="You are signed out.")).to_be_visible()
        assert seen not in tab.content()
    assert seen not in phone.evaluate(STORED)
    assert "pages" not in phone.evaluate(STORED)
    other_tab.close()

    phone.context.set_offline(False)
    phone.goto(address)
    sign_in(phone, "sister")
    expect(phone.get_by_text("not sent yet: 3")).to_be_visible()
    own = [label(phone, "1")]
    phone.context.unroute_all()
    wait_until_sent(phone)
    assert (labels_of(site, "brother"), labels_of(site, "sister")) == (given, own)


def test_signing_out_hands_in_a_tree_that_was_begun(site, page, new_page):
    project, phone = create_treebank(page, (as_conllu(unannotated(trees(2))), "train")), new_page()
    invite(page, project, phone, "linguist")
    expect(phone.locator("#canvas")).to_be_focused()
    phone.keyboard.press("2")
    phone.get_by_role("button", name="Sign out").click()
    phone.wait_for_url("**/sign-in/")
    wait_until_sent(phone)
    assert phone.evaluate(STORED) == "[{},[]]"
    assert page.request.get(project + "export/all.conllu").text().count("\t2\t_\t") == 1


def test_an_erased_project_leaves_the_phone_with_its_unsent_answers(page, new_page):
    project, phone = create_project(page, "text\none secret\ntwo secrets\n"), new_page(**PHONE)
    invite(page, project, phone, "witness")
    wait_for_the_copy(phone)
    phone.context.set_offline(True)
    label(phone)
    phone.goto("about:blank")
    page.goto(project + "erase/")
    page.get_by_label("name").fill("Flood")
    page.get_by_role("button", name="Erase this project").click()
    phone.context.set_offline(False)
    phone.goto("/")
    wait_until_sent(phone)
    assert "secret" not in phone.evaluate(STORED)
    wait_for(
        lambda: phone.evaluate("async (url) => !(await caches.match(url))", project + "label/")
    )
