import os
import tempfile

os.environ["HYDRA_HOME"] = tempfile.mkdtemp(prefix="hydra-home-")
os.environ["HYDRA_PROJECT"] = tempfile.mkdtemp(prefix="hydra-project-")

from hydra_site.settings import *  # noqa: F403
from hydra_site.settings import DATABASES, HYDRA_HOME

# A file, because the engine's threads each open their own connection.
DATABASES["default"]["TEST"] = {"NAME": HYDRA_HOME / "test.sqlite3"}
