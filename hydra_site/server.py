"""Daphne, serving Hydra from a thread of this process."""

import socket
import threading

from daphne.server import twisted_loop

from agents.errors import Refusal
from hydra_site.transfers import Daphne


class Dashboard:
    """Takes its port at once, so that a clash is told before anything else starts. Early browsers wait for `start`."""

    def __init__(self, host: str, port: int) -> None:
        try:
            self.listener = socket.create_server((host, port), backlog=1024)
        except (OSError, OverflowError) as error:
            reason = str(getattr(error, "strerror", error)).partition(" (")[0].rstrip(".")
            raise Refusal(f"Hydra cannot listen on {host}:{port}: {reason}. Choose another with --port.") from error
        self.listener.setblocking(False)
        self.url = f"http://{host}:{self.listener.getsockname()[1]}"

    def start(self) -> None:
        from hydra_site.asgi import application

        endpoints = [f"fd:fileno={self.listener.detach()}"]
        self.server = Daphne(application, endpoints)
        threading.Thread(target=self.server.run, name="daphne", daemon=True).start()

    def stop(self) -> None:
        twisted_loop.call_soon_threadsafe(self.server.stop)
