"""The peers, each in an environment of its own: their dependencies conflict, and one owns the name `agents`."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from platformdirs import user_cache_path

COMMON = ("pydantic", "uvloop")
PACKAGES = {
    "aiohttp": ("aiohttp==3.14.5",),
    "agno": ("agno==3.1.10", "openai[aiohttp]"),
    "langgraph": (
        *("langgraph==1.3.6", "langchain==1.7.1", "langchain-openai==1.8.11"),
        *("langgraph-checkpoint-sqlite==3.2.0", "openai[aiohttp]"),
    ),
    "pydantic_ai": ("pydantic-ai-slim[openai]==2.85.0", "openai[aiohttp]"),
}
NO_TELEMETRY = {"AGNO_TELEMETRY": "false", "LANGSMITH_TRACING": "false", "OTEL_SDK_DISABLED": "true"}


def python_for(peer: str) -> Path:
    """Installs the peer on first use."""
    folder, packages = user_cache_path("hydra") / "peers" / peer, (*COMMON, *PACKAGES[peer])
    python, installed = folder / "bin" / "python", folder / "installed.txt"
    if not installed.exists() or installed.read_text() != " ".join(packages):
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
        installed.write_text(" ".join(packages))
    return python


def run_peer(peer: str, agents: int, env: dict[str, str]) -> dict[str, float] | None:
    """Its figures, or None if it had not finished when the workload gave up on it."""
    command = [python_for(peer), Path(__file__).with_name(f"with_{peer}.py"), str(agents)]
    with tempfile.TemporaryDirectory() as scratch:
        done = subprocess.run(command, cwd=scratch, env=os.environ | NO_TELEMETRY | env, capture_output=True, text=True)
    if done.returncode == -signal.SIGALRM:
        return None
    if done.returncode:
        sys.exit(f"{peer} failed:\n{done.stderr}")
    return json.loads(done.stdout.splitlines()[-1])
