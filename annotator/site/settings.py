"""Settings. What an operator can change is in the environment: see docs/reference/settings.md."""

import re
import sys
from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from platformdirs import user_data_dir

from annotator.site import broker, paths

django_stubs_ext.monkeypatch()
env = environ.Env()
for _name, (_pattern, _wanted) in {
    "BLOCKTALK_URL": (r"https?://[^/\s]+\S*", "an address such as https://lab.example/blocktalk"),
    "BLOCKTALK_PROXIES": (r"[0-9]+", "a whole number"),
    "BLOCKTALK_REQUESTS_PER_MINUTE": (r"[1-9][0-9]*", "a whole number above 0"),
    "BLOCKTALK_SILENCE_SECONDS": (r"[1-9][0-9]{0,3}", "a whole number from 1 to 9999"),
    "DATABASE_URL": (
        r"(postgres|postgresql|sqlite)://.*",
        "an address such as postgres://user:password@host/name",
    ),
    "REDIS_URL": (r"rediss?://.*", "an address such as redis://host/0"),
}.items():
    if env.str(_name, "") and not re.fullmatch(_pattern, env.str(_name)):
        sys.exit(f"{_name} must be {_wanted}.")
if env.str("DATABASE_URL", "").startswith("postgres") and not find_spec("psycopg"):
    sys.exit('PostgreSQL needs its driver. Install it with: pip install "psycopg[binary]"')

_home = env.str("BLOCKTALK_HOME", "") or user_data_dir("blocktalk", appauthor=False)
HOME = Path(_home).expanduser().resolve()
PUBLIC_URL = env.str("BLOCKTALK_URL", "").rstrip("/")
_public = urlsplit(PUBLIC_URL)

SECRET_KEY = env.str("BLOCKTALK_SECRET_KEY", "") or paths.secret_key(HOME)
DEBUG = False
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *filter(None, [_public.hostname])]
FORCE_SCRIPT_NAME = _public.path or None
CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"] if PUBLIC_URL else []
SESSION_COOKIE_NAME = "blocktalk_session"
CSRF_COOKIE_NAME = "blocktalk_csrf"
SESSION_COOKIE_PATH = CSRF_COOKIE_PATH = _public.path or "/"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _public.scheme == "https"
SECURE_HSTS_SECONDS = 30 * 24 * 3600 if SECURE_SSL_REDIRECT else 0
# HSTS for subdomains and browsers' lists is for the domain's owner. We may have only a sub-path.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
REQUESTS_PER_MINUTE = int(env.str("BLOCKTALK_REQUESTS_PER_MINUTE", "") or 3000)
# How many stand in front, each adding to X-Forwarded-For.
PROXIES = int(env.str("BLOCKTALK_PROXIES", "") or 0)
# A worker or a server that has not been heard from for this long is taken for dead.
SILENCE = timedelta(seconds=int(env.str("BLOCKTALK_SILENCE_SECONDS", "") or 30))

INSTALLED_APPS = [
    "annotator.site",
    "annotator.accounts",
    "annotator.storage",
    "annotator.jobs",
    "annotator.corpus",
    "annotator.assignments",
    "annotator.discourse",
    "annotator.library",
    "evaluation.studies",
    "evaluation.judges",
    "evaluation.play",
    "evaluation.reports",
    "evaluation.releases",
    "parser_worker",
    "annotator.site.apps.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "rest_framework",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",  # static files too: a worker obeys its own script's policy
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "annotator.site.guards.GuardMiddleware",
    "annotator.site.resending.ResendingMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "annotator.site.guards.SlashMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "evaluation.studies.crowd_sessions.CrowdMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "annotator.site.text_checks.TextMiddleware",
    "annotator.accounts.left_tabs.LeftTabMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "annotator.site.notes.NotesMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "parser_worker.site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [paths.asset_folder("templates")],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "annotator.accounts.access.member_context",
            ],
        },
    }
]
FORM_RENDERER = "annotator.site.forms.Renderer"
TIME_ZONE = "UTC"
USE_I18N = False

DATABASES: dict[str, dict[str, Any]] = {
    "default": env.db_url("DATABASE_URL")
    if env.str("DATABASE_URL", "")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "blocktalk.sqlite3"}
}
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["ENGINE"] = "annotator.site.sqlite3"
    DATABASES["default"]["OPTIONS"] = {
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
    }
else:
    DATABASES["default"]["ENGINE"] = "annotator.site.postgres"
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 10)
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 20_000},
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

STORAGES = {
    "default": {"BACKEND": "annotator.storage.backend.DatabaseStorage"},
    "staticfiles": {"BACKEND": "whitenoise.storage.CompressedStaticFilesStorage"},
}
_fingerprint = paths.static_fingerprint()
STATIC_URL = f"{_public.path}/static/{_fingerprint}/"
STATIC_ROOT = HOME / "static" / _fingerprint
_sidecar = paths.package_folder("drf_spectacular_sidecar", "static/drf_spectacular_sidecar")
STATICFILES_DIRS = [
    paths.asset_folder("static"),
    ("plotly", paths.package_folder("plotly", "package_data")),
    ("swagger", _sidecar / "swagger-ui-dist"),
]
WHITENOISE_IMMUTABLE_FILE_TEST = "."
DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * 2**20
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000
DATA_UPLOAD_MAX_NUMBER_FILES = 1_000

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "annotator.accounts.backends.Backend",
]
SESSION_ENGINE = "annotator.site.sessions"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "UserAttributeSimilarity")
]
PASSWORD_RESET_TIMEOUT = 24 * 3600
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "start"
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]  # a whole lab may share one address
AXES_LOCKOUT_TEMPLATE = "accounts/locked_out.html"
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False  # or each try would start the pause again
AXES_ENABLE_ADMIN = AXES_VERBOSE = False
AXES_DISABLE_ACCESS_LOG = True

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:", "blob:"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
        "object-src": ["'none'"],
    }
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotator.accounts.tokens.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["annotator.site.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "annotator.site.api.handle_error",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Blocktalk",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": r"/api/v1(/projects/\{project\})?",
    "POSTPROCESSING_HOOKS": [
        "annotator.site.schema.add_errors",
        "annotator.site.schema.add_notes",
    ],
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
}

BROKER_FOLDER = HOME / "broker"
CELERY_BROKER_URL = broker.broker_url(env.str("REDIS_URL", ""))
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any] = {
    "socket_connect_timeout": 2,
    "socket_timeout": 5,
    "max_retries": 0,
    "global_keyprefix": f"blocktalk:{DATABASES['default']['NAME']}:",  # others may share the Redis
}
if CELERY_BROKER_URL == broker.FILES:
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "data_folder_in": str(BROKER_FOLDER),
        "data_folder_out": str(BROKER_FOLDER),
        "control_folder": str(HOME / "broker-control"),
        "polling_interval": 0.2,
    }
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False

_formatter = "text" if sys.stderr.isatty() else "json"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {
            "class": "annotator.site.logs.TextFormatter",
            "format": "%(asctime)s %(levelname)s %(message)s",
        },
        "json": {"class": "annotator.site.logs.JSONFormatter"},
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": _formatter}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django.request": {"level": "ERROR"}, "waitress.queue": {"level": "ERROR"}},
}
