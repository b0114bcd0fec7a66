"""Finding a pretrained model's files, on disk or on the Hugging Face hub."""

import io
from pathlib import Path
from typing import Any

from httpx2 import HTTPError
from huggingface_hub import logging, snapshot_download
from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError
from tqdm import tqdm

from ml_core.catalog.encoders import PINNED_REVISIONS
from ml_core.errors import EncoderUnavailableError
from ml_core.progress import Progress, silent

# Weights come as safetensors alone: the other formats are pickles, or gigabytes we never read.
_WANTED_FILES = ["*.json", "*.txt", "*.model", "*.safetensors"]


def fetch(name: str, revision: str | None = None, progress: Progress = silent) -> Path:
    """Return the folder of a local or hub model, downloading what is missing."""
    if Path(name).is_dir():
        return Path(name)
    logging.set_verbosity_error()  # or it narrates each retry before our one line
    try:
        folder = snapshot_download(
            name,
            revision=revision or PINNED_REVISIONS.get(name),
            allow_patterns=_WANTED_FILES,
            tqdm_class=_bar_reporting_to(progress),
        )
    except (HFValidationError, RepositoryNotFoundError) as error:
        raise EncoderUnavailableError(
            f"The encoder {name} is neither a folder nor a public model on the Hugging Face hub. "
            "Check its name."
        ) from error
    except (OSError, HTTPError) as error:
        is_disk_fault = isinstance(error, OSError) and error.errno and error.filename
        cause = str(error) if is_disk_fault else "no internet connection to huggingface.co"
        raise EncoderUnavailableError(
            f"The encoder {name} could not be downloaded: {cause}."
        ) from error
    return Path(folder)


def identify(name: str, folder: Path) -> tuple[str, str | None]:
    """Return the name and the revision that will fetch this same model from anywhere."""
    return (str(folder.resolve()), None) if Path(name).is_dir() else (name, folder.name)


def _bar_reporting_to(progress: Progress) -> type[tqdm]:
    class ReportingBar(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            options.pop("name", None)
            # The hub opens three bars; this one counts the bytes that reach the disk.
            self.counts_bytes = options.get("desc", "").startswith("Reconstructing")
            super().__init__(*arguments, **{**options, "file": io.StringIO(), "disable": False})

        def display(self, *arguments: Any, **options: Any) -> None:
            if self.counts_bytes and self.total:
                progress("Downloading the encoder (MB)", self.n // 10**6, self.total // 10**6)

    return ReportingBar
