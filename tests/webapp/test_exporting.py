import json

import pytest
from django.urls import reverse

from ml_core.data.readers import read_records
from tests.site import Informant, import_text, run_jobs

CONTENT = """id,text,label,split
1,"=1+1, then ""help""
now",urgent,a
2,نحتاج ماء,,
3,RT @a: نحتاج ماء,,
4,nobody labels this,,
"""


@pytest.fixture
def download(lead_client, project):
    import_text(project, CONTENT)
    import_text(project, "text,label\nfrom elsewhere,not_urgent\n", is_source=True)
    informant = Informant(project)
    arabic = next(item for item in informant.hand() if item["direction"] == "rtl")
    informant.answer(arabic, label="somewhat_urgent")
    run_jobs()

    def fetch(scope, extension):
        response = lead_client.get(reverse("download", args=[project.pk, scope, extension]))
        return response.getvalue()

    return fetch


@pytest.mark.parametrize("extension", ["csv", "jsonl"])
def test_the_labelled_set_reads_back(download, file, extension):
    records = read_records(file(f"export.{extension}", download("labelled", extension)))
    assert [(r.id, r.text, r.label, r.meta["label_source"]) for r in records] == [
        ("1", '=1+1, then "help"\nnow', "urgent", "file"),
        ("2", "نحتاج ماء", "somewhat_urgent", "informant"),
        ("3", "RT @a: نحتاج ماء", "somewhat_urgent", "informant"),
    ]
    assert records[0].meta["imported_split"] == "a"
    assert records[1].meta["split"] == records[2].meta["split"]


def test_text_does_not_become_a_formula(download):
    assert b"\"'=1+1" in download("labelled", "csv")


def test_the_models_guess_is_never_a_label(download):
    last = json.loads(download("all", "jsonl").splitlines()[-1])
    assert last["text"] == "nobody labels this"
    assert "label" not in last


@pytest.mark.parametrize("extension", ["csv", "jsonl"])
def test_importing_an_export_adds_nothing(download, project, extension):
    upload = import_text(project, download("all", extension).decode(), name=f"back.{extension}")
    assert upload.summary.startswith("Added 0 messages.")


def test_an_informants_label_outranks_a_files_on_a_copy(download, project):
    import_text(project, "id,text,label\n3,RT @a: نحتاج ماء,not_urgent\n")
    assert json.loads(download("labelled", "jsonl").splitlines()[2])["label"] == "somewhat_urgent"
