import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from ml_core.nn.lanes import Lanes


@pytest.fixture
def lanes():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield Lanes(torch.device("cpu"))
    torch.set_num_threads(before)


def test_batches_run_side_by_side_on_a_share_each_and_leave_torch_as_it_was(lanes):
    both = threading.Barrier(2, timeout=20)

    def run(number):
        both.wait()
        return number, torch.get_num_threads()

    assert list(lanes.map(run, range(6))) == [(number, 1) for number in range(6)]
    with ThreadPoolExecutor() as elsewhere:
        assert elsewhere.submit(torch.get_num_threads).result() == torch.get_num_threads() == 2


def test_other_work_can_cut_in_ahead_of_the_batches_that_wait(lanes):
    started = []
    bulk = lanes.map(started.append, range(50))
    next(bulk)
    list(lanes.map(started.append, ["new"]))
    assert set(started) <= {0, 1, "new"}
    list(bulk)
    assert len(started) == 51
