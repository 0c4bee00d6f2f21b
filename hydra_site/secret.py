import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path


def stored_secret(path: Path) -> str:
    """The secret in `path`, which is made on first use and readable only by its owner."""
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            # A link appears whole and never replaces, so processes that start together agree on one secret.
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()
