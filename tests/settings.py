"""Hydra's own settings, in an environment that holds no provider, proxy or real data."""

import atexit
import os
import re
import shutil
import tempfile
from pathlib import Path

OUTSIDE = re.compile(r"HYDRA_.*|CELERY_.*|AZURE_OPENAI_.*|OLLAMA_.*|.*_(API_KEY|BASE_URL|AUTH_TOKEN|PROXY)", re.I)
for name in list(filter(OUTSIDE.fullmatch, os.environ)):
    del os.environ[name]

SCRATCH = Path(tempfile.mkdtemp(prefix="hydra-tests-"))
atexit.register(shutil.rmtree, SCRATCH, ignore_errors=True)
(SCRATCH / "project").mkdir()
os.environ.update(HYDRA_HOME=str(SCRATCH / "home"), HYDRA_PROJECT=str(SCRATCH / "project"))

from hydra_site.settings import *  # noqa: E402, F403
from hydra_site.settings import DATABASES, HYDRA_HOME  # noqa: E402

# A file, because the engine's threads each open their own connection.
DATABASES["default"]["TEST"] = {"NAME": HYDRA_HOME / "test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or each test client would list every static file
