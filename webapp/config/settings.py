"""Settings for the web process and the workers. docs/running.md lists the variables."""

import os
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path
from urllib.parse import urlsplit

from webapp.config import data_folder, deployment


def _let_the_service_worker_see_all(headers: dict[str, str], path: str, url: str) -> None:
    if url.endswith("/service_worker.js"):
        headers["Service-Worker-Allowed"] = "/"


DATA_DIR = data_folder.create(data_folder.locate())
SECRET_KEY = deployment.secret_key(DATA_DIR)
DEBUG = False
HOST = os.environ.get("DRAGOMAN_HOST", "127.0.0.1")  # `start` sets it from --host
SITE_URL = deployment.site_url()
ALLOWED_HOSTS = deployment.listed(
    "DRAGOMAN_ALLOWED_HOSTS", urlsplit(SITE_URL).hostname or "localhost,127.0.0.1,[::1]"
)
if SITE_URL.startswith("https:"):
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS, SECURE_HSTS_INCLUDE_SUBDOMAINS = 180 * 24 * 3600, True
# Having browsers preload a whole domain as HTTPS is for its owner to decide, and hard to undo.
SILENCED_SYSTEM_CHECKS = ["security.W021"]

# Leads choose from this list, so no form can make a worker read a path or fetch a model.
ENCODERS = deployment.encoders()
MAX_UPLOAD_BYTES = 10**9
DATA_UPLOAD_MAX_MEMORY_SIZE = 10**7  # bounds pasted text

DATABASES = {"default": deployment.database(DATA_DIR)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
BROKER = deployment.broker(DATA_DIR)
CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}
STORAGES = {
    "default": deployment.storage(),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
CHECKPOINT_SECONDS = float(os.environ.get("DRAGOMAN_CHECKPOINT_SECONDS") or 300)
METRICS_TOKEN = os.environ.get("DRAGOMAN_METRICS_TOKEN", "")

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
    "webapp.operations",
]
MIDDLEWARE = [
    "webapp.operations.middleware.observe",
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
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

_IS_JSON = os.environ.get("DRAGOMAN_LOGS") == "json"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"ours": {"()": f"webapp.config.logs.{'Json' if _IS_JSON else 'Plain'}Lines"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "ours"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "webapp": {"level": "INFO" if _IS_JSON else "WARNING"},  # every request and job
        "django": {"handlers": [], "level": "ERROR"},
        "django.security.DisallowedHost": {"level": "CRITICAL"},  # its page names the cure
    },
}
