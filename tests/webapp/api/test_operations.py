import io
import zipfile

import pytest
import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from hypothesis import given, settings
from hypothesis import strategies as st
from schemathesis.specs.openapi.checks import positive_data_acceptance

from ml_core.data.records import meta_column
from ml_core.data.tables import cell_text
from tests.invented import as_csv, messages
from tests.site import Informant, Program, import_text, run_jobs, start_import
from webapp.api.root import api
from webapp.jobs import attempts
from webapp.jobs.models import Job
from webapp.projects.models import Item, Project


def test_from_posting_to_triage_to_an_export(program, project):
    known = [{"id": r.id, "text": r.text, "label": r.label} for r in messages(100)]
    assert program.post("items", {"items": known}).status_code == 201
    run_jobs()
    posted = program.post("items", {"items": [{"id": 7, "text": "trapped", "meta": {"n": 1.0}}]})
    (new,) = posted.json()["item_ids"]
    run_jobs("score")
    (alert,) = program.get("triage", list="alerts")["results"]
    assert (alert["id"], alert["external_id"], alert["meta"]) == (new, "7", {"n": "1"})
    assert (alert["label"], alert["prediction"]["label"]) == (None, "urgent")
    assert (
        program.get("predictions", after=new - 1)["results"][0]["prediction"] == alert["prediction"]
    )
    program.send("put", f"items/{new}/handled")
    assert program.get("items", external_id="7")["results"][0]["handled"]["by"] == "lead"

    trial = program.post("predictions", {"texts": ["thanks, music"]}).json()
    export = program.post("exports", {"format": "csv", "content": "all", "has_predictions": True})
    assert (trial["state"], export.json()["state"]) == ("waiting", "waiting")
    assert {"try", "export"} <= {job["kind"] for job in program.get("jobs")["results"]}
    run_jobs()
    assert program.get(f"predictions/{trial['id']}")["predictions"][0]["label"] == "not_urgent"
    assert program.get("exports/1")["row_count"] == 101
    content = b"".join(program.send("get", "exports/1/file").streaming_content)
    last = zipfile.ZipFile(io.BytesIO(content)).read("data.csv").decode().splitlines()[-1]
    assert ",trapped,," in last
    assert ",urgent,0." in last
    assert program.get("models")["results"][-1]["is_active"]


def test_pages_hold_every_row_once(program, project):
    import_text(project, as_csv(messages(25)))
    for name, key in ("items", "id"), ("annotations", "item"), ("predictions", "item"):
        seen, after = [], 0
        while after is not None:
            page = program.get(name, after=after, limit=10)
            seen, after = seen + [row[key] for row in page["results"]], page["next"]
        assert sorted(seen) == sorted(project.items.values_list("pk", flat=True)), name


def test_a_repeated_post_makes_nothing_new(program, project):
    posts = {
        "/api/projects": {"name": "Second"},
        "items": {"items": [{"text": "a"}]},
        "exports": {"format": "csv"},
    }
    for path, body in posts.items():
        first, second = (program.post(path, body, key=path) for _ in range(2))
        assert first.json() == second.json()
    assert (Project.objects.count(), project.datasets.count()) == (2, 1)
    mixed = program.post("items", {"items": [{"text": "cut \ud83d"}, {"text": " a"}]}).json()
    texts = [Item.objects.get(pk=pk).text for pk in mixed["item_ids"]]
    assert (mixed["added"], texts) == (1, ["cut \ufffd", "a"])
    assert program.post("items", {"items": [{"text": "b"}]}, key="items").status_code == 409


def test_labels_are_a_persons_votes_and_a_replay_undoes_no_correction(project):
    import_text(project, "text\none\ntwo\n")
    informant = Informant(project)
    program = Program(informant.user, project)
    first, second = (item["id"] for item in program.post("hand").json())
    assert Informant(project, "other").hand() == []

    def label(*pairs, key=""):
        body = {"annotations": [{"item": item, "label": label} for item, label in pairs]}
        return program.post("annotations", body, key=key)

    assert "annotations.1" in label((first, "not_urgent"), (second, "dire")).json()["detail"]
    assert not informant.member.votes.exists()
    label((first, "Not urgent"), key="a")
    assert label((first, "not_urgent")).json() == {"added": 0}
    label((first, "extremely_urgent"))
    label((first, "Not urgent"), key="a")
    assert project.items.get(pk=first).label == "extremely_urgent"


def test_a_faulty_post_adds_nothing_and_names_the_fault(program, project):
    for item, words in ({"text": "b", "label": "dire"}, '"dire"'), ({"txt": "b"}, "items.1.text"):
        response = program.post("items", {"items": [{"text": "a"}, item]})
        assert (response.status_code, words in response.json()["detail"]) == (422, True)
    assert program.post("items", {"items": [{"text": "a"}] * 1001}).status_code == 422
    assert program.post("items", {"items": [{"text": "a" * 10**7}]}).status_code == 413
    assert not project.uploads.exists()
    assert program.client.get(program.url("items"), {"lable": "a"}).status_code == 422


def test_a_post_waits_behind_a_running_import(program, project):
    start_import(project, "text\nfirst\n")
    running = attempts.claim(Job.objects.get().pk, "test-worker")
    posted = program.post("items", {"items": [{"text": "second"}]})
    assert (posted.status_code, posted.json()["state"]) == (202, "waiting")
    running.row.update(state="waiting")
    run_jobs("import")
    assert len(program.get(f"imports/{posted.json()['id']}")["item_ids"]) == 1


def test_a_file_is_imported_once_and_a_failure_can_be_discarded(program, project, file):
    def send(content, **headers):
        with file("a.csv", content).open() as stream:
            return program.client.post(program.url("imports"), {"file": stream}, headers=headers)

    first, second = (send("text\na\n", **{"Idempotency-Key": "k"}).json() for _ in range(2))
    assert (first["id"], project.uploads.count()) == (second["id"], 1)
    faulty = send("text,label\nb,dire\n").json()["id"]
    run_jobs()
    assert "dire" in program.get(f"imports/{faulty}")["detail"]
    assert program.send("delete", f"imports/{faulty}").status_code == 204
    assert program.send("delete", f"imports/{first['id']}").status_code == 409


@settings(max_examples=25)
@given(
    text=st.text(min_size=1).filter(lambda t: t.isprintable() and t.strip()),
    meta=st.dictionaries(
        st.sampled_from(["a", "text", "id", "label", "é.x"]), st.text("ab=", min_size=1)
    ),
)
def test_what_is_posted_comes_back(program, text, meta):
    name = str(program.project.uploads.count())
    (item,) = program.post("items", {"items": [{"id": name, "text": text, "meta": meta}]}).json()[
        "item_ids"
    ]
    found = program.get(f"items/{item}")
    assert (found["external_id"], found["text"], found["label"], found["meta"]) == (
        name,
        cell_text(text),
        None,
        {meta_column(column): value for column, value in meta.items()},
    )


def test_too_many_requests_are_refused(program, monkeypatch):
    monkeypatch.setattr(api.throttle, "num_requests", 2)
    answers = [program.send("get", "/api/projects") for _ in range(3)]
    assert [answer.status_code for answer in answers] == [200, 200, 429]
    assert int(answers[-1]["Retry-After"]) > 0


@pytest.mark.django_db(transaction=True)
def test_schemathesis_finds_no_fault(program, project):
    import_text(project, as_csv(messages(30)))
    run_jobs()
    schema = schemathesis.openapi.from_wsgi(
        "/api/openapi.json", WSGIHandler(), base_url="http://localhost"
    )
    real = {"project_id": project.pk, "item_id": project.last_item_id, "number": 1}
    operations = [result.ok() for result in schema.get_all_operations()]
    assert len(operations) > 25
    for operation in sorted(operations, key=lambda operation: operation.method == "delete"):
        known = {p.name: real[p.name] for p in operation.path_parameters if p.name in real}
        fixed = {"path_parameters": known, "headers": program.headers}
        # In a form every value is text, so none has the wrong type.
        modes = list(schemathesis.GenerationMode)[: 1 if operation.path.endswith("imports") else 2]

        @settings(max_examples=8)
        @given(st.one_of(operation.as_strategy(m, **fixed) for m in modes))
        def fuzz(case):
            # A label or a column that the project lacks fits the schema, and is rightly refused.
            case.call_and_validate(
                headers=program.headers, excluded_checks=[positive_data_acceptance]
            )

        fuzz()
