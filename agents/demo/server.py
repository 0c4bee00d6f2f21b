"""The demo model as a Chat Completions server on loopback, so that it takes the same path as a real one."""

import json
import random
import secrets
import threading
import time
from contextlib import suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from agents.demo.model import Move, next_move

PIECES = 24
PACE = 1.0  # times each move's own seconds
_starting = threading.Lock()


def address() -> str:
    with _starting:
        return f"http://127.0.0.1:{_server().server_port}"


class Server(ThreadingHTTPServer):
    request_queue_size = 1024


@cache
def _server() -> Server:
    server = Server(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, name="demo-model", daemon=True).start()
    return server


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        try:
            move = next_move(json.loads(self.rfile.read(int(self.headers.get("content-length", 0)))))
        except (ValueError, LookupError, TypeError, StopIteration):
            self.send_error(400, "The demo model does not understand this request")
            return
        deltas = _deltas(move)
        pause = PACE * move.seconds * random.uniform(0.5, 1.5) / len(deltas)
        with suppress(ConnectionError):  # the mission was stopped
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            for delta in deltas:
                self.send_choice({"delta": delta})
                time.sleep(pause)
            self.send_choice({"delta": {}, "finish_reason": "tool_calls" if move.tool else "stop"})
            self.wfile.write(b"data: [DONE]\n\n")

    def send_choice(self, choice: dict[str, Any]) -> None:
        self.wfile.write(f"data: {json.dumps({'choices': [choice]})}\n\n".encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


def _deltas(move: Move) -> list[dict[str, Any]]:
    deltas: list[dict[str, Any]] = [{"content": piece} for piece in _pieces(move.text)]
    if move.tool:
        calls = [{"id": f"call_{secrets.token_hex(4)}", "function": {"name": move.tool}}]
        calls += [{"function": {"arguments": piece}} for piece in _pieces(json.dumps(move.arguments))]
        deltas += [{"tool_calls": [{"index": 0, **call}]} for call in calls]
    return deltas


def _pieces(text: str) -> list[str]:
    size = len(text) // PIECES + 1
    return [text[start : start + size] for start in range(0, len(text), size)]
