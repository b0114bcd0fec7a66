import pytest
import torch

from ml_core.nn.hub import fetch
from ml_core.nn.word_encoder import WordEncoder
from tests.invented import FILLER


@pytest.mark.parametrize("merge", ["mean", "max", "first"])
@torch.no_grad()
def test_a_words_pieces_are_merged(tiny_encoder, merge):
    encoder = WordEncoder(fetch(tiny_encoder), merge, "last", is_frozen=False).eval()
    (apart,), (joined,) = encoder([["kala", "mone", "rido"]]), encoder([["kala", "mone rido"]])
    expected = {"mean": apart[1:].mean(0), "max": apart[1:].amax(0), "first": apart[1]}
    torch.testing.assert_close(joined, torch.stack([apart[0], expected[merge]]))


@torch.no_grad()
def test_each_word_beyond_the_window_gets_its_own_vector(tiny_encoder):
    encoder = WordEncoder(fetch(tiny_encoder), "mean", "last", is_frozen=False).eval()
    order = torch.randint(len(FILLER), [500], generator=torch.Generator().manual_seed(0))
    long, alone = encoder([[FILLER[index] for index in order], FILLER])
    assert torch.equal(torch.cdist(long[:, 0], alone[:, 0]).argmin(dim=1), order)
