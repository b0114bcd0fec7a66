"""Eight-bit linear layers for inference on a CPU."""

import functools
import timeit

import torch
from torch import Tensor, nn

# Without VNNI, two byte products are summed in 16 bits: 2 * 255 * 63 still fits.
_WEIGHT_RANGE = 63
_ACTIVATION_RANGE = 127
_ACTIVATION_ZERO = 128
_WORTHWHILE_SPEEDUP = 1.25


class Int8Linear(nn.Module):
    """A linear layer with a scale per output channel and a scale per token.

    Torch's own dynamic quantization shares one scale across the batch, and a few tokens with
    huge activations then wipe out all the others.
    """

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight = linear.weight.detach()
        self.scales = weight.abs().amax(dim=1).clamp_min(1e-12) / _WEIGHT_RANGE
        self.zero_points = torch.zeros(len(weight), dtype=torch.long)
        rounded = (weight / self.scales[:, None]).round().to(torch.int8)
        self.packed = torch.ops.onednn.qlinear_prepack(rounded, None)
        self.offset = torch.zeros(len(weight)) if linear.bias is None else linear.bias.detach()

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1])  # [tokens, in]
        largest = torch.maximum(rows.amax(dim=1, keepdim=True), -rows.amin(dim=1, keepdim=True))
        row_scales = largest.clamp_min(1e-12) / _ACTIVATION_RANGE
        # The cast truncates, so the added half makes it round.
        shift = torch.tensor(_ACTIVATION_ZERO + 0.5)
        rounded = torch.addcmul(shift, rows, 1 / row_scales).to(torch.uint8)
        products = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, _ACTIVATION_ZERO, self.packed, self.scales, self.zero_points,
            None, 1.0, 0, torch.float32, "none", [], "",
        )  # fmt: skip
        torch.addcmul(self.offset, products, row_scales, out=products)  # [tokens, out]
        return products.reshape(*inputs.shape[:-1], -1)


def quantize(module: nn.Module) -> None:
    """Replace every linear layer below `module` with its eight-bit form."""
    for name, child in module.named_children():
        if isinstance(child, nn.Linear):
            setattr(module, name, Int8Linear(child))
        else:
            quantize(child)


@functools.cache
def int8_pays() -> bool:
    """Time both forms: some processors multiply bytes no faster than floats."""
    if torch.backends.cpu.get_cpu_capability() not in ("AVX2", "AVX512"):
        return False
    layer = nn.Linear(768, 768)
    inputs = torch.ones(512, 768)

    def best_time(module: nn.Module) -> float:
        return min(timeit.repeat(lambda: module(inputs), number=1, repeat=7))

    with torch.inference_mode():
        return best_time(layer) > _WORTHWHILE_SPEEDUP * best_time(Int8Linear(layer))
