import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer

from ml_core.errors import EncoderUnavailableError
from ml_core.nn.encoder import Encoder
from ml_core.nn.quantization import Int8Linear
from ml_core.nn.transformer import SentenceTransformerRunner
from tests import invented

TEXTS = [" ".join(invented.FILLER[: size % 31] * (1 + size // 40)) for size in range(0, 200, 3)]
needs_x86 = pytest.mark.skipif(
    torch.backends.cpu.get_cpu_capability() not in ("AVX2", "AVX512"), reason="no int8 kernels"
)


@pytest.mark.parametrize("pooling", ["cls", "mean"])
@pytest.mark.parametrize(
    ("int8", "cosine"), [(False, 0.99999), pytest.param(True, 0.99, marks=needs_x86)]
)
def test_vectors_match_sentence_transformers(tmp_path, pooling, int8, cosine):
    folder = invented.save_encoder(tmp_path, pooling)
    expected = SentenceTransformer(str(folder)).encode(TEXTS, normalize_embeddings=True)
    vectors = SentenceTransformerRunner(folder, int8).encode(TEXTS)
    assert (vectors * expected).sum(axis=1).min() > cosine


@needs_x86
@torch.inference_mode()
def test_one_huge_token_does_not_spoil_the_others():
    layer = torch.nn.Linear(64, 32)
    inputs = torch.randn(2, 5, 64, generator=torch.Generator().manual_seed(0))
    inputs[0, 0] *= 1000
    assert torch.cosine_similarity(Int8Linear(layer)(inputs), layer(inputs), dim=-1).min() > 0.999


def test_a_cached_text_is_not_encoded_again(tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.setenv("DRAGOMAN_VECTOR_CACHE", str(tmp_path))
    first = Encoder(tiny_encoder).encode(TEXTS)
    again = Encoder(tiny_encoder)
    again.runner = None
    np.testing.assert_array_equal(again.encode(TEXTS[::-1]), first[::-1])


def test_unknown_tokens_are_counted(tiny_encoder):
    assert Encoder(tiny_encoder).count_unknown_tokens(["rescue ජලය", "music"]) == (1, 3)


def test_a_plain_transformers_folder_is_an_encoder(tiny_encoder):
    assert Encoder(tiny_encoder.replace("pooled", "plain")).encode(["rescue"]).shape == (1, 64)


def test_no_internet_is_named_as_the_cause():
    with pytest.raises(EncoderUnavailableError, match="no internet"):
        Encoder("dragoman-tests/never-downloaded")
