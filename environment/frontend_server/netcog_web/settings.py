"""Django's settings. There is no database, no account and no session."""

import os
import secrets

# It signs nothing that has to outlive the process.
SECRET_KEY = secrets.token_urlsafe(48)
DEBUG = False
ALLOWED_HOSTS = [
    "localhost",
    "127.0.0.1",
    "[::1]",
    *os.environ.get("NETCOG_ALLOWED_HOSTS", "").replace(",", " ").split(),
]

INSTALLED_APPS = ["netcog_web"]
ROOT_URLCONF = "netcog_web.urls"
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "netcog_web.guard.Guard",
    "netcog_web.escaping.escaping_controls",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {"context_processors": ["django.template.context_processors.request"]},
    }
]
STATIC_URL = "/static/"
CSRF_COOKIE_NAME = "netcog_csrf"  # Cookies do not go by port, and other sites run on loopback.
CSRF_COOKIE_SAMESITE = "Strict"
CSRF_COOKIE_HTTPONLY = True
DATA_UPLOAD_MAX_MEMORY_SIZE = 100_000
USE_I18N = False
TIME_ZONE = "UTC"  # Simulated times have no zone, and are shown as they are.

# Without DEBUG, Django would mail a failure to nobody, and log every poll of a live run.
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"terminal": {"class": "logging.StreamHandler"}},
    "loggers": {
        "django.request": {"handlers": ["terminal"], "level": "ERROR", "propagate": False},
        "django.server": {"handlers": ["terminal"], "level": "ERROR", "propagate": False},
        "waitress.queue": {"level": "ERROR"},
    },
}
