"""Loading a version's weights, having checked that they are as they were written."""

from ml_core import artifacts
from ml_core.classify.stored import StoredClassifier
from ml_core.errors import InputError
from webapp.config import storage
from webapp.learning.models import ModelVersion
from webapp.learning.versions import give_up


class DamagedVersionError(InputError):
    pass


class PrunedVersionError(InputError):
    pass


def model_of(version: ModelVersion) -> StoredClassifier:
    try:
        with storage.fetched_folder(version.stored) as folder:
            artifacts.read_manifest(folder)
            return StoredClassifier.read_files(folder)
    except (InputError, FileNotFoundError) as error:
        if not ModelVersion.objects.filter(pk=version.pk).exists():
            raise PrunedVersionError(f"Version {version.number} is no longer kept.") from error
        give_up(version)
        raise DamagedVersionError(
            f"The files of version {version.number} are damaged, so it is no longer used. "
            "A newly trained version takes its place."
        ) from error
