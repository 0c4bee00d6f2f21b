"""Issuing tokens, and recognising them."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from agents.errors import Refusal
from swarms.api.models import Token

NOTE_USE_EVERY = timedelta(minutes=1)  # so that reading through the API seldom waits for SQLite's one writer
UNRECOGNISED = "Send a valid token as `Authorization: Bearer TOKEN`. Make one under API tokens in the dashboard."


def issue(user: User, name: str, may_approve: bool = False) -> str:
    """The secret, which cannot be had again."""
    if not (0 < len(name := name.strip()) <= 100 and name.isprintable()):
        raise Refusal("Name the token after what will use it, in at most 100 characters.")
    secret = f"hydra_{secrets.token_hex(24)}"
    Token.objects.create(user=user, name=name, digest=_digest(secret), hint=secret[-4:], may_approve=may_approve)
    return secret


def recognise(authorization: str) -> Token | None:
    """The token in an Authorization header, unless it is revoked or its person is inactive."""
    scheme, _, secret = authorization.partition(" ")
    if scheme.lower() != "bearer":
        return None
    token = Token.objects.select_related("user").filter(digest=_digest(secret.strip()), user__is_active=True).first()
    now = timezone.now()
    if token and (not token.last_used or now - token.last_used > NOTE_USE_EVERY):
        Token.objects.filter(pk=token.pk).update(last_used=now)
    return token


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()  # 192 random bits need neither salt nor a slow hash
