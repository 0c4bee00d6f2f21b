"""Daphne, serving Hydra from a thread of this process."""

import socket
import threading
from functools import partial

from daphne import http_protocol
from daphne.server import Server, twisted_loop

from agents.errors import Refusal

# Django parses forms. Twisted would do so first, on the server's loop, in twelve times an upload's size of memory.
http_protocol.WebRequest = partial(http_protocol.WebRequest, parsePOSTFormSubmission=False)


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

        self.server = Server(application, [f"fd:fileno={self.listener.detach()}"], signal_handlers=False)
        threading.Thread(target=self.server.run, name="daphne", daemon=True).start()

    def stop(self) -> None:
        twisted_loop.call_soon_threadsafe(self.server.stop)
