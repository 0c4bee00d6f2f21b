from pathlib import Path
from urllib.parse import urlsplit

from platformdirs import user_data_path

from agents.errors import Refusal
from hydra_site import environment
from hydra_site.features import FEATURES
from hydra_site.secret import stored_secret

HYDRA_HOME = environment.folder("HYDRA_HOME", user_data_path("hydra"))
HYDRA_PROJECT = environment.folder("HYDRA_PROJECT", Path.cwd())
HYDRA_REDIS_URL = environment.url("HYDRA_REDIS_URL", "redis", "rediss")
HYDRA_URL = environment.origin("HYDRA_URL")
HYDRA_HEAVY_SLOTS = environment.count("HYDRA_HEAVY_SLOTS")
HYDRA_FAST_SLOTS = environment.count("HYDRA_FAST_SLOTS")
HYDRA_METRICS_TOKEN = environment.text("HYDRA_METRICS_TOKEN")

try:
    HYDRA_HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
    SECRET_KEY = environment.text("HYDRA_SECRET_KEY") or stored_secret(HYDRA_HOME / "secret.key")
except OSError as error:
    raise Refusal(f"Hydra cannot keep its data in {HYDRA_HOME}: {error.strerror}. Set HYDRA_HOME.") from error

# Storage and transport

DATABASES = {"default": environment.database("HYDRA_DATABASE_URL", HYDRA_HOME / "hydra.sqlite3")}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
CHANNEL_LAYERS = {
    "default": {
        "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
        "CONFIG": {"hosts": [{"address": HYDRA_REDIS_URL, "socket_connect_timeout": 2}], "prefix": "hydra"},
    }
    if HYDRA_REDIS_URL
    else {"BACKEND": "hydra_site.layers.ServerLoopLayer", "CONFIG": {"capacity": 1000}}
}

# Pages

INSTALLED_APPS = [
    "hydra_site",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_htmx",
    "axes",
    *FEATURES,
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "hydra_site.middleware.content_security_policy",
    "hydra_site.middleware.StaticFiles",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "axes.middleware.AxesMiddleware",
    "hydra_site.middleware.SignInRequired",
]
ROOT_URLCONF = "hydra_site.urls"
TIME_ZONE = "UTC"
USE_I18N = False

# A wheel carries templates/ and static/ inside this package; a checkout has them beside it.
PACKAGE = Path(__file__).resolve().parent
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True

DATA_UPLOAD_MAX_NUMBER_FILES = 20_000
DATA_UPLOAD_MAX_NUMBER_FIELDS = DATA_UPLOAD_MAX_NUMBER_FILES + 1000  # a path may come with each file
DATA_UPLOAD_MAX_MEMORY_SIZE = 32 * 2**20  # all but the files: a pasted list of targets, or an API request

# Sign-in

LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "/"
SESSION_COOKIE_NAME = "hydra_session"  # cookies ignore ports, and other Django sites run on localhost too
PASSWORD_RESET_TIMEOUT = 24 * 3600  # the life of a sign-in link
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = 0.25  # hours
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]  # together, so that a stranger cannot lock a person out
AXES_RESET_ON_SUCCESS = True
AXES_CLIENT_IP_CALLABLE = "hydra_site.middleware.client_address"
AXES_LOCKOUT_TEMPLATE = "site/locked.html"
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False

# Where it is served

ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if HYDRA_URL:
    ALLOWED_HOSTS.append(urlsplit(HYDRA_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [HYDRA_URL]
if HYDRA_URL.startswith("https:"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = urlsplit(HYDRA_URL).netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$", "^metrics$"]  # probes and scrapers come from behind the proxy
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    SILENCED_SYSTEM_CHECKS = ["security.W021"]  # joining browsers' preload lists is for the domain's owner to decide

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "line"}},
    "root": {"handlers": ["stderr"], "level": environment.choice("HYDRA_LOG_LEVEL", "WARNING", "ERROR", "INFO")},
    "loggers": {"django": {"handlers": [], "level": "NOTSET"}, "django.request": {"level": "ERROR"}},
}
