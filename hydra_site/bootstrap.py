"""Makes the checkout's .venv match requirements.txt. The launcher runs it with only the standard library."""

import fcntl
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
LOCK = ROOT / "requirements.txt"
INSTALLED = VENV / "requirements.txt"  # written last, so that an interrupted install is done again


def install() -> None:
    fcntl.flock(os.open(ROOT, os.O_RDONLY), fcntl.LOCK_EX)  # a second launcher waits here, then finds it done
    wanted = LOCK.read_bytes()
    usable = PYTHON.exists() and INSTALLED.exists()
    if usable and INSTALLED.read_bytes() == wanted:
        return
    print(f"Installing Hydra's libraries in {VENV}. This takes a minute or two, once.", flush=True)
    if not usable:
        subprocess.run([sys.executable, "-m", "venv", "--clear", VENV], check=True)
    pip = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps", "--requirement"]
    subprocess.run([PYTHON, *pip, LOCK], check=True)
    INSTALLED.write_bytes(wanted)


if __name__ == "__main__":
    try:
        install()
    except (subprocess.CalledProcessError, OSError) as error:
        sys.exit(f"The install failed: {error}\nMend what is reported above, then run the command again.")
    except KeyboardInterrupt:
        sys.exit(130)
