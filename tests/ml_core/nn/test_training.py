import pytest
import torch

from ml_core.nn.training import Schedule, train


class Line:
    """One weight, pulled towards 3. Its dev score is best at `favourite`."""

    def __init__(self, favourite=None):
        self.model, self.favourite, self.seen = torch.nn.Linear(1, 1, bias=False), favourite, []
        torch.nn.init.zeros_(self.model.weight)

    def parameter_groups(self):
        return [{"params": [self.model.weight], "lr": 0.05, "weight_decay": 0}]

    def batches(self, random):
        return range(5)

    def loss(self, batch):
        return (self.model.weight.sum() - 3) ** 2

    def dev_score(self):
        self.seen.append(self.model.weight.item())
        return self.favourite and -abs(self.seen[-1] - self.favourite)


def test_with_no_dev_score_it_trains_to_the_end():
    line = Line()
    train(line, Schedule(epochs=60), seed=0)
    assert line.model.weight.item() == pytest.approx(3, abs=0.05)


def test_it_stops_early_and_keeps_the_best_weights():
    line = Line(favourite=1)
    train(line, Schedule(epochs=40, checks=40, patience=3), seed=0)
    assert line.model.weight.item() == line.seen[-4] == min(line.seen, key=lambda w: abs(w - 1))


def test_the_callers_randomness_is_left_alone():
    line = Line()
    before = torch.get_rng_state()
    train(line, Schedule(epochs=1), seed=7)
    assert torch.equal(before, torch.get_rng_state())
