import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from tests.invented import as_csv, messages
from tests.site import Informant, called_urgent, import_text, run_jobs, start_import
from webapp.annotation.models import Annotation
from webapp.jobs import attempts, recovery
from webapp.jobs.models import Job, State
from webapp.projects import importing
from webapp.projects.import_job import run_import
from webapp.projects.models import HELD_OUT, Item, Use


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(importing, "_ROWS_PER_BATCH", 7)


def labels(project):
    return dict(project.items.values_list("text", "label"))


def send(client, project, name="a.csv", content=None, **fields):
    if content is not None:
        fields["file"] = SimpleUploadedFile(name, content.encode())
    return client.post(reverse("import", args=[project.pk]), fields)


def test_a_file_goes_from_preview_to_items(lead_client, project):
    content = "Flood, day 2\n\nID;Message;Urgency;Town\n7;Nou bloke;Extremely Urgent;Jakmèl\n"
    url = send(lead_client, project, content=content).url
    assert "Nou bloke" in lead_client.get(url).text
    assert not Item.objects.exists()
    lead_client.post(url, {"confirm": ""})
    run_jobs("import")
    item = Item.objects.get()
    assert (item.external_id, item.text, item.label) == ("7", "Nou bloke", "extremely_urgent")
    assert item.meta == {"Town": "Jakmèl"}
    assert not project.uploads.get().file


def test_the_lead_can_correct_the_columns(lead_client, project):
    url = send(lead_client, project, content="text,kreyol\nwe need water,nou bezwen dlo\n").url
    lead_client.post(url, {"text_column": "kreyol", "confirm": ""})
    run_jobs("import")
    assert Item.objects.values_list("text", "meta").get() == (
        "nou bezwen dlo",
        {"text": "we need water"},
    )


def test_pasted_lines_are_messages(lead_client, project):
    url = send(lead_client, project, pasted="Help, we are trapped\r\n\r\nThanks, all well\r\n").url
    lead_client.post(url, {"confirm": ""})
    run_jobs("import")
    assert {item.text for item in Item.objects.all()} == {
        "Help, we are trapped",
        "Thanks, all well",
    }


def test_strange_labels_wait_until_the_lead_says_what_they_mean(lead_client, project):
    url = send(lead_client, project, content="text,label\nhelp,1\nthanks,0\nhm,?\n").url
    assert "Say what each one means" in lead_client.post(url, {"confirm": ""}).text
    assert not Job.objects.exists()
    meanings = {"means-1": "urgent", "means-0": "not_urgent", "means-?": "-"}
    lead_client.post(url, {"confirm": "", **meanings})
    run_jobs("import")
    project.refresh_from_db()
    assert labels(project) == {"help": "urgent", "thanks": "not_urgent", "hm": ""}


def test_an_unreadable_kind_of_file_is_refused(lead_client, project):
    assert ".xls files cannot be read" in send(lead_client, project, "old.xls", "x").text


def test_a_fault_late_in_the_file_leaves_nothing(lead_client, project):
    import_text(project, "text,label\nearlier,urgent\n")
    import_text(project, as_csv(messages(300)) + '9,"never closed,urgent\n')
    assert labels(project) == {"earlier": "urgent"}
    assert (Item.objects.count(), Annotation.objects.count(), project.item_count) == (1, 1, 1)
    page = lead_client.get(reverse("overview", args=[project.pk])).text
    assert "messages.csv, line 302" in page


def test_a_killed_import_shows_nothing_and_then_runs_whole(project, monkeypatch):
    start_import(project, as_csv(messages(30), labelled=False))
    with monkeypatch.context() as patch:
        patch.setattr(importing.MessageImport, "_finish", lambda self: exit())
        with pytest.raises(SystemExit):
            run_import(attempts.claim(Job.objects.get().pk, "doomed"))
    assert Item.objects.count() == 30
    assert Informant(project).hand() == []
    recovery.recover(Job.objects.all(), "was killed")
    run_jobs("import")
    project.refresh_from_db()
    assert Item.objects.count() == project.item_count == 30


@pytest.mark.parametrize("content", [as_csv(messages(20)), "text\n" + "help us\n" * 20])
def test_importing_twice_adds_nothing(project, content):
    import_text(project, content)
    before = (Item.objects.count(), Annotation.objects.count())
    assert import_text(project, content).summary.startswith("Added 0 messages.")
    assert (Item.objects.count(), Annotation.objects.count()) == before
    assert before[0] == 20


def test_copies_are_kept_but_asked_about_once(project):
    import_text(project, "text\nTrapped at 12 Main St\nRT @ana: trapped at 12 main st!\n")
    import_text(project, "text\nTrapped at 12 Main St http://x.example/1\nTrapped at 13 Main St\n")
    assert (project.item_count, project.copy_count) == (2, 2)
    asked = {item["text"] for item in Informant(project).hand()}
    assert asked == {"Trapped at 12 Main St", "Trapped at 13 Main St"}


def test_a_copys_label_reaches_its_original(project):
    import_text(project, "text,label\nneed water,\nNeed water!,urgent\n")
    assert labels(project)["need water"] == "urgent"


def test_a_later_file_adds_labels_but_does_not_overrule_an_informant(project):
    import_text(project, "id,text\n1,one\n2,two\n")
    informant = Informant(project)
    informant.answer(next(i for i in informant.hand() if i["text"] == "one"), label="not_urgent")
    import_text(project, "id,text,label\n1,one,urgent\n2,two,urgent\n")
    assert labels(project) == {"one": "not_urgent", "two": "urgent"}


def test_source_examples_are_never_asked_about(project):
    upload = import_text(project, "text,label\nhelp,urgent\nhello,\n", is_source=True)
    assert "Left out for having no label: 1" in upload.summary
    assert (project.source_count, project.item_count) == (1, 0)
    assert Informant(project).hand() == []


def test_one_in_five_is_held_out_and_training_items_never_join_them(project, monkeypatch):
    monkeypatch.setattr(importing, "_ROWS_PER_BATCH", 1000)
    monkeypatch.setattr("webapp.projects.held_out.ENOUGH", 150)
    import_text(project, as_csv(messages(500), labelled=False))
    assert 70 < project.items.filter(use__in=HELD_OUT).count() < 130
    training = list(project.items.filter(use=Use.TRAIN).values_list("pk", flat=True))
    import_text(project, as_csv(messages(1500, seed=1), labelled=False))
    assert project.items.filter(use__in=HELD_OUT).count() == 150
    assert not project.items.filter(pk__in=training, use__in=HELD_OUT).exists()


def test_a_failed_file_can_be_discarded(lead_client, project):
    upload = import_text(project, "text,label\nhelp,nonsense\n")
    assert Job.objects.get().state == State.FAILED
    lead_client.post(reverse("discard", args=[project.pk, upload.pk]))
    assert (Job.objects.count(), project.uploads.count()) == (0, 0)


def test_the_sample_project_is_marked_as_model_written(lead_client):
    url = lead_client.post(reverse("sample")).url
    run_jobs()
    assert "model-written" in lead_client.get(url).text
    assert Item.objects.count() > 50


def test_a_copy_that_is_called_urgent_is_not_hidden_by_its_original(project):
    import_text(project, "text,label\nhelp us,not urgent\nHelp us!,extremely urgent\n")
    run_jobs()
    assert called_urgent(project) == [project.items.get(text="Help us!").pk]


def test_another_map_link_makes_another_message(project):
    import_text(project, "text\nTrapped https://maps.example/A\nTrapped https://maps.example/B\n")
    assert project.item_count == 2


def test_a_file_of_ids_and_labels_goes_onto_the_messages(project, lead_client):
    import_text(project, "tweet_id,text\n901234567890123456,no water\n2,thanks\n3,RT @a: thanks\n")
    content = b"tweet_id\turgency\n901234567890123456\tExtremely Urgent\n3\tnot urgent\n4\turgent\n"
    file = SimpleUploadedFile("labels.tsv", content)
    preview = lead_client.post(reverse("import", args=[project.pk]), {"file": file}, follow=True)
    assert "labels alone" in preview.text
    shown = {name: field.initial or "" for name, field in preview.context["form"].fields.items()}
    lead_client.post(preview.request["PATH_INFO"], shown | {"confirm": ""})
    run_jobs("import")
    labels = project.items.order_by("pk").values_list("label", flat=True)
    assert list(labels) == ["extremely_urgent", "not_urgent", "not_urgent"]
    assert "Labels: 2. Ids that no message has: 1." in project.uploads.latest("pk").summary


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ("9,urgent", "messages first"),
        ("1,urgent", "different messages"),
        ("2,urgent\n2,not urgent", "line 3"),
    ],
)
def test_labels_that_cannot_be_placed_change_nothing(project, labels, cause):
    import_text(project, "id,text\n1,one\n1,another\n2,two\n")
    import_text(project, f"id,label\n{labels}\n")
    assert cause in project.jobs.get(state="failed").cause
    assert not project.items.exclude(label="").exists()


def test_an_old_copy_that_a_file_calls_urgent_does_not_hide_behind_its_original(project):
    import_text(project, "id,text\n1,help us now\n2,RT @a: help us now\n")
    run_jobs()
    import_text(project, "tweet_id,urgency\n1,not urgent\n2,extremely urgent\n")
    run_jobs()
    assert called_urgent(project) == [project.items.get(external_id="2").pk]
    assert (project.item_count, project.copy_count) == (2, 0)


def test_a_row_for_each_annotation_gives_one_message_with_the_majority(project):
    votes = ["not urgent", "extremely urgent", "extremely urgent"]
    rows = "".join(f"{number},{number},7,{vote},help\n" for number, vote in enumerate(votes))
    import_text(project, f"annotation_id,annotator,id,level,text\n{rows}")
    assert list(project.items.values_list("label", "meta")) == [("extremely_urgent", {})]


def test_twins_that_disagree_share_a_split(project):
    rows = (f"{r.text},{label}\n" for r in messages(400) for label in ("urgent", "not urgent"))
    import_text(project, "text,label\n" + "".join(rows))
    assert len(set(project.items.values_list("text", "use"))) == 400
