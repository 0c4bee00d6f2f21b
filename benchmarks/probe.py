"""`manage.py`, watched from inside. Each answer says how many queries it took, and /lag how late the loop has been."""

import asyncio
import sys
import time
from collections.abc import Callable
from pathlib import Path

from django.db import connection
from django.http import HttpRequest, HttpResponse

TICK_SECONDS = 0.005


class Probe:
    def __init__(self, respond: Callable[[HttpRequest], HttpResponse]) -> None:
        from swarms.engine.background import in_background

        self.respond, self.lag = respond, 0.0
        in_background(self.watch_loop())

    async def watch_loop(self) -> None:
        while True:
            due = time.monotonic() + TICK_SECONDS
            await asyncio.sleep(TICK_SECONDS)
            self.lag = max(self.lag, time.monotonic() - due)

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.path == "/lag":
            worst, self.lag = self.lag, 0.0
            return HttpResponse(str(worst))
        queries = []
        with connection.execute_wrapper(lambda execute, *query: queries.append(None) or execute(*query)):
            response = self.respond(request)
        response["Queries"] = len(queries)
        return response


if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).resolve().parents[1])
    from hydra_site import cli, settings

    settings.MIDDLEWARE.insert(0, "__main__.Probe")
    cli.main()
