from datetime import UTC, datetime

import pytest
from django.urls import reverse

from tests.invented import as_csv, messages
from tests.site import Informant, import_text

FILE = """id,text,label,"town, ""old"" name",0
a,Nou bezwen DLO bò lanmè,urgent,Jacmel,x
b,ΒΟΉΘΕΙΑ τώρα,not_urgent,Jacmel Sud,
c,نَحْتَاجُ مَاءً,,Léogâne,y
d,අපට වතුර ඕනෑ,,,
e,100% sure_thing,,,
f,අපට වතර,,,
"""
TOWN = 'town, "old" name'


@pytest.fixture
def find(project, lead_client):
    import_text(project, FILE)

    def found(**query):
        page = lead_client.get(reverse("items", args=[project.pk]), query)
        return "".join(sorted(row.item.external_id for row in page.context["rows"]))

    return found


def test_words_are_found_in_any_script_however_they_are_typed(find):
    asked = {"dlo BO": "a", "βοηθεια": "b", "ماء": "c", "වතුර": "d", "%": "e", "e_t": "e"}
    asked |= {'"dlo bò"': "a", '"bò dlo"': "", "leogane": "c", "town": "", "": "abcdef"}
    assert {words: find(q=words) for words in asked} == asked


def test_filters_by_label_person_day_and_column(find, project):
    informant = Informant(project)
    informant.answer({"id": project.items.get(external_id="c").pk}, label="extremely_urgent")
    project.uploads.update(imported_at=datetime(2026, 3, 4, 23, 59, tzinfo=UTC))
    assert [find(label=x) for x in (":urgent", ":none", ":any", "urgent")] == [
        "ac",
        "def",
        "abc",
        "a",
    ]
    assert find(informant=informant.member.pk) == "c"
    assert [find(until="2026-03-04", q="dlo"), find(since="2026-03-05")] == ["a", ""]
    assert [find(column=TOWN, value=v) for v in ("jacmel", "JAC*", "", "x")] == [
        "a",
        "ab",
        "abc",
        "",
    ]
    assert find(column="0", value="y", label=":urgent") == "c"


def test_pages_hold_every_message_once(project, lead_client):
    import_text(project, as_csv(messages(60)))
    seen, query = [], {}
    while query.get("before", True):
        context = lead_client.get(reverse("items", args=[project.pk]), query).context
        seen += [row.item.pk for row in context["rows"]]
        query["before"] = context["before"]
    assert seen == sorted(project.items.values_list("pk", flat=True), reverse=True)


def test_a_bad_filter_is_named_and_finds_nothing(project, lead_client):
    page = lead_client.get(reverse("items", args=[project.pk]), {"since": "soon", "q": "\0"})
    assert "Enter a valid date" in page.text
    assert "rows" not in page.context
