import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any
from weakref import WeakValueDictionary

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse, parse_cookie
from whitenoise.middleware import WhiteNoiseMiddleware
from whitenoise.responders import StaticFile

POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'"
)
LONGEST_TURN = 1  # seconds, after which a slow refresh holds up no other
SHORTEST_REST, LONGEST_REST = 0.8, 3  # seconds between two shared answers to a routine refresh
REST_PER_WORK = 8

View = Callable[[HttpRequest], HttpResponse]


def content_security_policy(get_response: View) -> View:
    def respond(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return respond


class SignInRequired(LoginRequiredMiddleware):
    # So Django runs all the middleware before this in the view's thread, and does not hop to the loop between each.
    async_capable = False

    def process_view(self, request: HttpRequest, view_func: Any, view_args: Any, view_kwargs: Any) -> Any:
        """Django loads the session even for an open view, and /healthz must answer while the database is down."""
        is_open = not getattr(view_func, "login_required", True)
        return None if is_open else super().process_view(request, view_func, view_args, view_kwargs)

    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        """htmx would follow a redirect, and swap the sign-in page into a corner of the old one."""
        if "HX-Request" in request.headers:
            return HttpResponse(status=401, headers={"HX-Refresh": "true"})
        return super().handle_no_permission(request, view_func)


class StaticFiles(WhiteNoiseMiddleware):  # type: ignore[misc]
    """Sends each file whole: WhiteNoise streams from a synchronous iterator, which Django warns of under ASGI."""

    @staticmethod
    def serve(static_file: StaticFile, request: HttpRequest) -> HttpResponse:
        found = static_file.get_response(request.method, request.META)
        with found.file or BytesIO() as file:
            return HttpResponse(file.read(), status=found.status, headers=dict(found.headers))


@dataclass
class Company:
    """The others who wait for the answer that a view is making. See `swarms.web.access.watched_mission`."""

    session_keys: set[str]
    admitted: set[str] | None = None  # those who may have it too, if the view shares at all


@dataclass(eq=False)
class Refresh:
    session_key: str
    answer: list[Any] | None = None  # the ASGI messages that another was sent


@dataclass
class Line:
    """The refreshes of one address that have no answer yet."""

    is_routine: bool
    waiting: set[Refresh] = field(default_factory=set)
    front: asyncio.Lock = field(default_factory=asyncio.Lock)
    rested: float = 0

    def rest(self, worked: float) -> None:
        seconds = min(max(worked * REST_PER_WORK, SHORTEST_REST), LONGEST_REST)
        self.rested = time.monotonic() + seconds
        asyncio.get_running_loop().call_later(seconds, lambda: self)  # or it would be forgotten once it is empty


class RefreshesInTurn:
    """ASGI middleware: the fetches that open pages make by themselves are answered one at a time.

    So they take at most one thread's share of the process from the engine and from people's clicks. Where the view
    allows, one answer serves all who asked for it before it was begun. None is kept, so none is ever stale.
    """

    def __init__(self, application: Any) -> None:
        self.application, self.turn = application, asyncio.Lock()
        self.lines: WeakValueDictionary[object, Line] = WeakValueDictionary()

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        headers = {name: value.decode("latin1") for name, value in scope["headers"]}
        if not (urgency := headers.get(b"hydra-refresh")) or scope["method"] != "GET":
            await self.application(scope, receive, send)
            return
        address = (urgency, headers.get(b"host"), scope["path"], scope["query_string"])
        line = self.lines.setdefault(address, Line(urgency == "routine"))
        refresh = Refresh(parse_cookie(headers.get(b"cookie", "")).get(settings.SESSION_COOKIE_NAME, ""))
        line.waiting.add(refresh)
        try:
            async with line.front:
                line.waiting.discard(refresh)
                if not refresh.answer:
                    await asyncio.sleep(line.rested - time.monotonic())
                    async with asyncio.TaskGroup() as tasks, self.turn:
                        answering = tasks.create_task(self._answer(line, scope, receive, send))
                        await asyncio.wait([answering], timeout=LONGEST_TURN)
        finally:
            line.waiting.discard(refresh)
        for message in refresh.answer or ():
            await send(message)

    async def _answer(self, line: Line, scope: Any, receive: Any, send: Any) -> None:
        others, began, messages = list(line.waiting), time.monotonic(), []
        company = Company({other.session_key for other in others})

        async def send_and_copy(message: Any) -> None:
            if company.admitted:
                messages.append(message)
            await send(message)

        await self.application(scope | {"company": company}, receive, send_and_copy)
        if company.admitted and _is_fit_to_share(messages):
            for other in others:
                if other.session_key in company.admitted:
                    other.answer = messages
                    line.waiting.discard(other)
        if line.is_routine and company.admitted is not None:
            line.rest(time.monotonic() - began)


def _is_fit_to_share(messages: list[Any]) -> bool:
    """Whole, a success, and with no cookie, which Django sets on whatever holds a CSRF token."""
    if len(messages) < 2 or messages[-1].get("more_body"):
        return False
    return messages[0]["status"] < 300 and all(name.lower() != b"set-cookie" for name, _ in messages[0]["headers"])


def client_address(request: HttpRequest) -> str:
    """Behind the TLS proxy, the address that the proxy itself added; a client can forge those before it."""
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.SECURE_PROXY_SSL_HEADER else ""
    return forwarded.rpartition(",")[2].strip() or request.META.get("REMOTE_ADDR", "")
