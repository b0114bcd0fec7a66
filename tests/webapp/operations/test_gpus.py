import pytest

from webapp.jobs.gpus import placements


@pytest.fixture
def driver(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)

    def install(script):
        (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "nvidia-smi").chmod(0o755)

    return install


def test_each_gpu_gets_a_slow_worker(driver, monkeypatch):
    driver("echo GPU-a; echo GPU-b")
    assert placements(["fast", "encode", "slow"]) == [
        ("fast", ""),
        ("encode", "GPU-b"),
        ("slow", "GPU-a"),
        ("slow", "GPU-b"),
    ]
    for chosen, given in ("1", "1"), ("", ""), ("-1", ""):
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", chosen)
        assert placements(["slow"]) == [("slow", given)]


def test_with_no_working_driver_there_is_one_worker(driver):
    assert placements(["slow"]) == [("slow", "")]
    driver("echo It cannot talk to the driver; exit 9")
    assert placements(["slow"]) == [("slow", "")]
