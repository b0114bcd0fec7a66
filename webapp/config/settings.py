"""Settings for the web process and the workers. docs/running.md lists the variables."""

import os
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path
from typing import Any

import dj_database_url

from ml_core.catalog.encoders import DEFAULT_ENCODER
from webapp.config import data_folder


def _listed(variable: str, default: str) -> list[str]:
    return [entry.strip() for entry in (os.environ.get(variable) or default).split(",")]


def _let_the_service_worker_see_all(headers: dict[str, str], path: str, url: str) -> None:
    if url.endswith("/service_worker.js"):
        headers["Service-Worker-Allowed"] = "/"


DATA_DIR = data_folder.create(data_folder.locate())
SECRET_KEY = data_folder.secret_key(DATA_DIR)
DEBUG = False
HOST = os.environ.get("DRAGOMAN_HOST", "127.0.0.1")  # `start` sets it from --host
ALLOWED_HOSTS = _listed("DRAGOMAN_ALLOWED_HOSTS", "localhost,127.0.0.1,[::1]")

# Leads choose from this list, so no form can make a worker read a path or fetch a model.
ENCODERS = _listed("DRAGOMAN_ENCODERS", DEFAULT_ENCODER)
MAX_UPLOAD_BYTES = 10**9
DATA_UPLOAD_MAX_MEMORY_SIZE = 10**7  # bounds pasted text

DATABASES: dict[str, Any]
if os.environ.get("DATABASE_URL"):
    DATABASES = {"default": dj_database_url.config()}
    DATABASES["default"].setdefault("OPTIONS", {})["pool"] = {"min_size": 1, "max_size": 12}
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA_DIR / "dragoman.sqlite3",
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                # A deferred transaction fails at once if it later needs to write.
                "transaction_mode": "IMMEDIATE",
                "timeout": 30,
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; "
                "PRAGMA secure_delete=ON",
            },
        }
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "webapp.accounts",
    "webapp.projects",
    "webapp.jobs",
    "webapp.annotation",
    "webapp.learning",
    "webapp.treebank",
    "webapp.datasets",
    "webapp.triage",
    "webapp.methods",
    "webapp.api",
    "webapp.languages",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "webapp.config.middleware.keep_pages_private",
    "webapp.languages.middleware.choose_language",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "webapp.accounts.middleware.finish_signing_out",
    "webapp.api.middleware.require_token",
    "webapp.config.middleware.refuse_large_bodies",
    "webapp.config.middleware.SignInRequired",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
]
ROOT_URLCONF = "webapp.config.urls"

_PACKAGE = Path(str(files("webapp")))
# A wheel carries the checkout's top-level templates inside the package.
_TEMPLATES = _PACKAGE / "templates"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_TEMPLATES if _TEMPLATES.is_dir() else _PACKAGE.parent / "templates"],
        "OPTIONS": {
            "builtins": [
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.i18n",
                "webapp.config.filters",
                "webapp.languages.tags",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
STATIC_URL = "/static/"
# As an installed app, django-ninja would cost every worker 15 MB. Only its Swagger UI is wanted.
_SWAGGER = Path(str(distribution("django-ninja").locate_file("ninja/static")))
STATICFILES_DIRS = [_PACKAGE / "static", _SWAGGER]
WHITENOISE_USE_FINDERS = True  # no build step
WHITENOISE_ADD_HEADERS_FUNCTION = _let_the_service_worker_see_all
MEDIA_ROOT = DATA_DIR / "files"
FILE_UPLOAD_PERMISSIONS = 0o600

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["webapp.accounts.sessions.Backend"]
SESSION_ENGINE = "webapp.accounts.sessions"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
TIME_ZONE = "UTC"

LANGUAGE_CODE = "en"
LANGUAGES = [
    ("en", "English"),
    ("fr", "Français"),
    ("es", "Español"),
    ("ht", "Kreyòl ayisyen"),
    ("sw", "Kiswahili"),
    ("tl", "Tagalog"),
    ("si", "සිංහල"),
    ("or", "ଓଡ଼ିଆ"),
    ("ar", "العربية"),
]
LOCALE_PATHS = [str(_PACKAGE / "languages" / "locale")]

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "django.security.DisallowedHost": {"level": "CRITICAL"},  # its page names the cure
    },
}
