from contextlib import contextmanager, nullcontext, suppress

import pytest
import torch

from ml_core.errors import InputError
from ml_core.nn import checkpoints
from ml_core.nn.training import Schedule, seeded, train


class Line:
    """One weight, pulled towards 3. Its dev score is best at `favourite`."""

    def __init__(self, favourite=None):
        self.model, self.favourite, self.seen = torch.nn.Linear(1, 1, bias=False), favourite, []
        torch.nn.init.zeros_(self.model.weight)

    def parameter_groups(self):
        return [{"params": [self.model.weight], "lr": 0.05, "weight_decay": 0}]

    def batches(self, random):
        return [[step] for step in range(5)]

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


class Curve:
    """A small network, on a device with room for only so many rows."""

    def __init__(self, dropout=0.2, room=8):
        with seeded(0):
            layers = torch.nn.Linear(3, 8), torch.nn.Dropout(dropout), torch.nn.Linear(8, 1)
            self.model, self.rows = torch.nn.Sequential(*layers), torch.randn(32, 3)
        self.room, self.losses = room, 0

    def parameter_groups(self):
        return [{"params": list(self.model.parameters()), "lr": 0.05}]

    def batches(self, random):
        return random.permutation(32).reshape(4, 8).tolist()

    def loss(self, batch):
        if len(batch) > self.room:
            raise torch.OutOfMemoryError
        self.losses += 1
        return (self.model(self.rows[batch])[:, 0] - self.rows[batch].sum(1)).square().sum() / 8

    def dev_score(self):
        return -abs(self.model(self.rows).std().item() - 1)

    def trained(self, epochs=6, **options):
        train(self, Schedule(epochs, checks=epochs), seed=3, **options)
        return torch.nn.utils.parameters_to_vector(self.model.parameters())


class Shelf:
    def __init__(self, home):
        self.home, self.kept = home, []

    def is_due(self):
        return True

    @contextmanager
    def new_folder(self, training):
        yield (folder := self.home / str(len(self.kept)))
        self.kept.append(folder)

    def folders(self, training):
        return map(nullcontext, reversed(self.kept))


def cut_short(shelf, steps):
    def progress(*_):
        if len(shelf.kept) == steps:
            raise KeyboardInterrupt

    with checkpoints.kept_by(shelf), suppress(KeyboardInterrupt):
        Curve().trained(progress=progress)


@pytest.mark.parametrize("steps", [1, 8, 19])
@pytest.mark.parametrize("damaged", [0, 1])
def test_a_resumed_training_ends_exactly_as_an_unbroken_one(tmp_path, steps, damaged):
    cut_short(shelf := Shelf(tmp_path), steps)
    if damaged:
        (shelf.kept[-1] / "state.safetensors").write_bytes(b"half")
    with checkpoints.kept_by(shelf):
        weights = (resumed := Curve()).trained()
    assert torch.equal(weights, (unbroken := Curve()).trained())
    assert resumed.losses == unbroken.losses - steps + damaged


def test_a_checkpoint_of_other_settings_is_not_used(tmp_path):
    cut_short(shelf := Shelf(tmp_path), 5)
    with checkpoints.kept_by(shelf):
        weights = Curve().trained(epochs=3)
    assert torch.equal(weights, Curve().trained(epochs=3))


def test_a_batch_that_does_not_fit_is_learned_in_parts_to_the_same_end():
    cramped, roomy = Curve(dropout=0, room=3), Curve(dropout=0)
    assert torch.allclose(cramped.trained(), roomy.trained(), atol=1e-4)
    assert cramped.losses == 4 * roomy.losses
    with pytest.raises(InputError, match="too little memory"):
        Curve(room=0).trained()
