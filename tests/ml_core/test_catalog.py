import json

import pytest

from ml_core import artifacts, runner
from ml_core.catalog.methods import METHODS
from ml_core.data.readers import RecordReader, read_records
from ml_core.data.tables import ReadOptions
from ml_core.errors import InputError
from tests.invented import as_conllu, as_csv, as_vote_file, crowd, messages, trees


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_every_method_runs_repeatably_and_reloads(method, file, tmp_path, tiny_encoder, model):
    def invent(name, seed, is_labelled):
        if method.reads == "trees":
            return file(f"{name}.conllu", as_conllu(trees(20, seed)))
        if method.reads == "votes":
            return file(f"{name}.csv", as_vote_file(crowd(30, [0.9, 0.7, 0.6], seed)))
        return file(f"{name}.csv", as_csv(messages(60, seed), is_labelled))

    inputs = {e.name: invent(e.name, seed, e.labelled) for seed, e in enumerate(method.inputs)}
    inputs |= {entry.name: model for entry in method.inputs if entry.artifact}
    small = {"encoder": tiny_encoder, "epochs": 2}
    settings = {name: small[name] for name in small.keys() & method.settings.model_fields}
    first, second = (runner.run(method.name, tmp_path / out, **inputs, **settings) for out in "ab")
    assert first == second
    files = {name: p / "manifest.json" if p.is_dir() else p for name, p in inputs.items()}
    assert first.inputs == {name: artifacts.checksum(path) for name, path in files.items()}
    assert all(name.endswith((".json", ".jsonl", ".safetensors")) for name in first.files)
    reloaded = runner.load(tmp_path / "a")
    if method.output == "dataset":
        assert reloaded.records == read_records(next((tmp_path / "a").glob("data.*")))
        return
    dev = runner.read_input(method, inputs["dev"], True, ReadOptions())
    assert reloaded.evaluate(dev) == first.metrics
    last = dev[-1].item if method.reads == "votes" else dev[-1].id
    assert last in "".join(reloaded.predict_file(RecordReader(inputs["dev"])))


@pytest.fixture
def model(file, tmp_path):
    runner.run(
        "classifier", tmp_path / "model", train=file("a.csv", as_csv(messages(20))), encoder="none"
    )
    return tmp_path / "model"


def test_pseudo_labels_keep_the_surest_of_each_label_and_say_whose_they_are(model, file, tmp_path):
    pool = file("pool.csv", as_csv(messages(100, seed=5), labelled=False))
    for out, share in ("all", 1), ("half", 0.5):
        runner.run("pseudo-label", tmp_path / out, model=model, unlabelled=pool, share=share)
    whole, half = (runner.load(tmp_path / out).records for out in ("all", "half"))
    assert [r.label for r in whole] == list(runner.load(model).predict(r.text for r in whole))
    assert {r.meta["label_source"] for r in whole} == {"model"}
    for label in "urgent", "not_urgent":
        every, kept = (
            [r.meta["model_probability"] for r in g if r.label == label] for g in (whole, half)
        )
        assert sorted(kept) == sorted(every)[len(every) // 2 :]
    with pytest.raises(InputError, match="made by pseudo-label"):
        runner.run("pseudo-label", tmp_path / "x", model=tmp_path / "all", unlabelled=pool)
    with pytest.raises(InputError, match="holds a dataset"):
        runner.method_of_model(tmp_path / "all")


def test_an_artifact_is_never_overwritten(model):
    with pytest.raises(InputError, match="already exists"):
        runner.load(model).save(model)


def test_a_damaged_artifact_is_refused(model):
    (model / "weights.safetensors").write_bytes(b"")
    with pytest.raises(InputError, match="damaged"):
        runner.load(model)


def test_a_newer_format_is_refused(model):
    manifest = json.loads((model / "manifest.json").read_text())
    (model / "manifest.json").write_text(json.dumps({**manifest, "format_version": 99}))
    with pytest.raises(InputError, match="newer"):
        runner.load(model)


def test_a_failed_write_leaves_nothing(tmp_path):
    with (
        pytest.raises(FileNotFoundError),
        artifacts.writing(tmp_path / "a", artifacts.Manifest(method="x")) as draft,
    ):
        (draft / "no" / "file").write_text("")
    assert list(tmp_path.iterdir()) == []
