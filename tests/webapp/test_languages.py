import re
import shutil
import subprocess
import sys
from pathlib import Path

import polib
import pytest
from django.conf import settings
from django.test import Client
from django.urls import reverse

from tests.site import Informant, TreeInformant, import_text

LOCALE = Path(settings.LOCALE_PATHS[0])
CODES = [code for code, _ in settings.LANGUAGES if code != "en"]
DOMAINS = ["django", "djangojs"]


def catalog(code, domain, folder=LOCALE):
    entries = polib.pofile(folder / code / "LC_MESSAGES" / f"{domain}.po")
    return {entry.msgid: entry.msgstr * entry.translated() for entry in entries}


def marks(text):
    return set(re.findall(r"%\(\w+\)s|<[^>]*>", text))


@pytest.mark.parametrize("domain", DOMAINS)
@pytest.mark.parametrize("code", CODES)
def test_every_text_is_translated_with_its_slots_and_compiled(code, domain):
    texts = catalog(code, domain)
    assert texts.keys() == catalog(CODES[0], domain).keys()
    assert [
        english for english, own in texts.items() if not own or marks(own) != marks(english)
    ] == []
    compiled = polib.mofile(str(LOCALE / code / "LC_MESSAGES" / f"{domain}.mo"))
    assert {entry.msgid: entry.msgstr for entry in compiled} == texts


@pytest.mark.skipif(not shutil.which("xgettext"), reason="Install gettext.")
def test_the_catalogs_hold_every_text_of_the_source(tmp_path):
    for folder in "webapp", "templates":
        shutil.copytree(LOCALE.parents[2] / folder, tmp_path / folder)
    command = [sys.executable, "-m", "webapp.config.cli", "manage", "translations"]
    subprocess.run(command, cwd=tmp_path, check=True)
    for domain in DOMAINS:
        assert catalog("fr", domain, tmp_path / "webapp/languages/locale") == catalog("fr", domain)


def opening(response):
    return re.search(r'<html lang="(\w+)" dir="(\w+)">', response.text).groups()


@pytest.mark.parametrize(
    ("asked", "given"), [("fr-CA,en", "fr"), ("fil-PH", "tl"), ("or", "or"), ("de", "en")]
)
def test_pages_follow_the_browser(db, asked, given):
    page = Client(HTTP_ACCEPT_LANGUAGE=asked).get(reverse("sign-in"))
    assert opening(page) == (given, "ltr")


def test_every_signed_out_page_is_translated_and_mirrored(lead):
    client = Client(HTTP_ACCEPT_LANGUAGE="ar", enforce_csrf_checks=True)
    pages = [client.get(url) for url in ("/sign-in/", "/join/dead/", "/reset/dead/", "/nowhere/")]
    pages += [client.post("/sign-in/", {"username": "x" * size}) for size in (1, 200_000)]
    pages.append(client.get("/", headers={"Host": "unknown.example"}))
    assert [page.status_code for page in pages] == [200, 410, 410, 404, 403, 413, 400]
    for page in pages:
        assert opening(page) == ("ar", "rtl")
        assert not re.search(r"<h1>[A-Z]", page.text)


def test_the_switch_outlasts_the_page_and_leaves_the_leads_pages_in_english(project):
    lead = Informant(project, "lead")
    lead.client.get("/?language=ht")
    lead.client.get("/?language=klingon")
    assert catalog("ht", "django")["Not urgent"] in lead.visit("label").text
    assert opening(lead.visit("overview")) == opening(lead.visit("people")) == ("en", "ltr")


def test_a_forms_faults_are_translated_where_django_has_no_words(lead):
    page = Client(HTTP_ACCEPT_LANGUAGE="or").post("/sign-in/", {"username": "lead"})
    assert catalog("or", "django")["Fill this in."] in page.text


def test_a_lead_rewords_labels_without_changing_what_is_stored(project):
    import_text(project, "text\nhelp\n")
    words = {"title-0": "<i>Ijan anpil", "examples-0": "Mwen anba dekonm\nM ap senyen"}
    Informant(project, "lead").visit("wording", guidelines="Li byen.", **words)
    informant = Informant(project)
    page = informant.visit("label").text
    assert all(
        text in page for text in ("&lt;i&gt;Ijan anpil", "M ap senyen", "Li byen.", "Life at risk")
    )
    assert 'data-label="extremely_urgent"' in page


def test_a_lead_rewords_a_treebanks_tags(treebank):
    TreeInformant(treebank, "lead").visit("wording", **{"guideline-0": "Like “rafet”."})
    labels = TreeInformant(treebank).visit("label").context["start"]["labels"]
    assert labels["upos"]["ADJ"] == "Like “rafet”."
