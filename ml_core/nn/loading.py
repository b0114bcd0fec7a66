"""What loading any pretrained network takes: a device, quiet, and one clear error."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
import transformers

from ml_core.errors import EncoderUnavailableError


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def half_precision() -> torch.dtype | None:
    """Return the narrow type in which this device is fast, if it is a GPU."""
    if not torch.cuda.is_available():
        return None
    is_recent = torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if is_recent else torch.float16


def mixed_precision() -> torch.autocast:
    narrow = half_precision()
    return torch.autocast(device().type, narrow, enabled=narrow is not None)


@contextmanager
def loading(folder: Path) -> Iterator[None]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError) as error:
        raise EncoderUnavailableError(
            f"{folder} is not an encoder with safetensors weights: {str(error).splitlines()[0]}"
        ) from error
