"""Daphne, serving Hydra in this process."""

import socket

from daphne.server import Server

from agents.errors import Refusal


def listen(host: str, port: int) -> socket.socket:
    """Takes the port now, so that a clash is told before anything starts. Early browsers wait in its backlog."""
    try:
        listener = socket.create_server((host, port), backlog=1024)
    except (OSError, OverflowError) as error:
        reason = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise Refusal(f"Hydra cannot listen on {host}:{port}: {reason}. Choose another with --port.") from error
    listener.setblocking(False)
    return listener


class Dashboard(Server):  # type: ignore[misc]
    def __init__(self, listener: socket.socket) -> None:
        from hydra_site.asgi import application

        super().__init__(application, signal_handlers=False, endpoints=[f"fd:fileno={listener.detach()}"])
