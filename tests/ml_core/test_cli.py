import csv
import json
import subprocess
import sys

import pytest

from ml_core.cli import build_parser, execute
from tests.invented import as_conllu, as_csv, messages, trees


@pytest.fixture
def dragoman(capfd, tmp_path, monkeypatch, file):
    monkeypatch.chdir(tmp_path)
    file("train.csv", as_csv(messages(80)))
    file("test.csv", as_csv(messages(40, seed=1)))

    def run(line):
        try:
            status = execute(build_parser()[0], line.split())
        except SystemExit as stop:
            status = stop.code
        return status, *capfd.readouterr()

    return run


def test_train_predict_and_evaluate(dragoman):
    assert dragoman("run classifier --train train.csv --encoder none --out model")[0] == 0
    header, *rows = [
        line.split("\t") for line in dragoman("predict model test.csv")[1].splitlines()
    ]
    assert header == ["id", "label", "p_not_urgent", "p_urgent"]
    assert [row[:2] for row in rows] == [[r.id, r.label] for r in messages(40, seed=1)]
    scores = json.loads(dragoman("evaluate model test.csv --json")[1])
    assert (scores["macro_f1"], scores["count"]) == (1, 40)


def test_methods_lists_the_catalog(dragoman):
    assert "classifier" in [method["name"] for method in json.loads(dragoman("methods --json")[1])]
    assert "--no-starter" in dragoman("run classifier --help")[1]


def test_simulate_prints_a_curve(dragoman):
    _, out, _ = dragoman("simulate --pool train.csv --test test.csv --encoder none --budget 20")
    assert [line.split("\t")[0] for line in out.splitlines()] == ["labels", "0", "10", "20"]


def test_convert_keeps_other_columns_under_meta(dragoman, file, tmp_path):
    file("in.csv", "ID;Message;Urgency;Place\n07;èd;Not Urgent;north\n")
    assert dragoman("convert in.csv out.jsonl")[0] == 0
    assert json.loads((tmp_path / "out.jsonl").read_bytes()) == {
        "id": "07", "text": "èd", "label": "not_urgent", "meta": {"Place": "north"},
    }  # fmt: skip


def test_simulate_replays_trees(dragoman, file):
    file("pool.conllu", as_conllu(trees(30)))
    file("test.conllu", as_conllu(trees(10, seed=1)))
    line = "simulate --pool pool.conllu --test test.conllu --encoder none --budget 60 --batch 40"
    status, out, _ = dragoman(f"{line} --quick")
    rows = list(csv.DictReader(out.splitlines(), delimiter="\t"))
    assert (status, int(rows[-1]["heads"]) >= 60, float(rows[-1]["las"]) > 0.6) == (0, True, True)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("convert missing.csv out.jsonl", "missing.csv: No such file"),
        ("convert train.csv out.pdf", "out.pdf"),
        ("convert train.csv out.csv --encoding klingon", "not an encoding"),
        ("run nothing --out x", "no method"),
        ("run classifier --out x", "nothing to learn from"),
        ("run classifier --train train.csv --seed many --out x", "seed"),
        ("run classifier --train train.csv --label-column= --out x", "no labels"),
        ("predict . test.csv", "manifest.json"),
        ("simulate --pool train.csv --test test.csv --batch 0", "1 or more"),
    ],
)
def test_a_mistake_is_one_line(dragoman, line, cause):
    status, out, error = dragoman(line)
    assert (bool(status), out, error.count("\n")) == (True, "", 1)
    assert cause in error


def test_light_commands_load_no_heavy_library():
    script = (
        "import sys; from webapp.config.cli import library;"
        "library.execute(library.build_parser()[0], ['methods']);"
        "sys.exit(str({'numpy', 'torch', 'django'} & set(sys.modules)))"
    )
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True).stderr.strip()
        == b"set()"
    )
