"""Where people reach the dashboard, for commands that print a link to it."""

from django.conf import settings

DEFAULT_PORT = 8000


def remember_address(url: str) -> None:
    (settings.HYDRA_HOME / "address").write_text(url)


def dashboard_url() -> str:
    """HYDRA_URL, or else where this data folder was last served."""
    last = settings.HYDRA_HOME / "address"
    return settings.HYDRA_URL or (last.read_text() if last.exists() else f"http://127.0.0.1:{DEFAULT_PORT}")
