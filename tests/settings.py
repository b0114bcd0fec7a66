"""The site's settings, with its data in a temporary folder and no encoder to download."""

import os
import tempfile

_folder = tempfile.TemporaryDirectory(prefix="dragoman-tests-")
os.environ["DRAGOMAN_DATA_DIR"] = _folder.name
os.environ["DRAGOMAN_ENCODERS"] = "none"

from webapp.config.settings import *  # noqa: E402, F403
from webapp.config.settings import DATA_DIR, DATABASES  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, not memory, so that threads contend for it as they do in use.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
