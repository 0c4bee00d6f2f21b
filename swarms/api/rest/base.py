"""Who is calling, and how the API says no."""

from typing import Any, cast

import msgspec
from django.contrib.auth.models import User
from django.core.exceptions import SuspiciousOperation
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.http.multipartparser import MultiPartParserError
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.parser import Parser
from ninja.security.http import HttpAuthBase

from agents.errors import Refusal
from swarms.api.models import Token
from swarms.api.state import Forbidden, Missing
from swarms.api.tokens import UNRECOGNISED, recognise
from swarms.findings.text import clip

EXPECTED = (Refusal, HttpError, ValidationError, SuspiciousOperation, MultiPartParserError)


class Bearer(HttpAuthBase):
    """Tokens only. A browser's cookie counts for nothing here, so no other site can borrow it."""

    openapi_scheme = "bearer"

    def __call__(self, request: HttpRequest) -> Token | None:
        return recognise(request.headers.get("Authorization", ""))


class StrictJson(Parser):
    """Unlike the standard library's, it refuses NaN and halves of surrogate pairs."""

    def parse_body(self, request: HttpRequest) -> dict[str, Any]:
        return msgspec.json.decode(request.body, type=dict[str, Any])


def token_of(request: HttpRequest) -> Token:
    return cast(Token, vars(request)["auth"])


def caller(request: HttpRequest) -> User:
    return token_of(request).user


def problem(status: int, message: str) -> HttpResponse:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    return JsonResponse({"error": message}, status=status, headers=headers)


def explain(request: HttpRequest, error: Any) -> HttpResponse:
    match error:
        case AuthenticationError():
            return problem(401, UNRECOGNISED)
        case Refusal():
            return problem({Missing: 404, Forbidden: 403}.get(type(error), 422), str(error))
        case ValidationError():
            mistakes = "; ".join(map(_mistake, error.errors[:5]))
            return problem(422, f"{mistakes}. /api/docs describes each argument.")
        case HttpError():
            return problem(400, f"The body cannot be read: {error.__cause__}. Send one JSON object, in UTF-8.")
    return problem(400, f"The request is malformed or too large: {error} Mend it, or send less at once.")


def _mistake(error: dict[str, Any]) -> str:
    source, *path = error["loc"]
    place = ".".join(map(str, path[1:] if source == "body" else path)) or source
    return f"{clip(place, 100)}: {error['msg'].removeprefix('Value error, ')}"
