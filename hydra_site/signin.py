"""One-time sign-in links, which stand in for a default password."""

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.urls import reverse
from django.utils import timezone

from agents.errors import Refusal
from hydra_site.address import dashboard_url


class LinkTokens(PasswordResetTokenGenerator):
    key_salt = "hydra_site.signin"

    def _make_hash_value(self, user: User, timestamp: int) -> str:
        """Django drops the microseconds of the last sign-in, which would let a link work twice within a second."""
        return f"{user.pk} {user.password} {user.last_login and user.last_login.timestamp()} {timestamp}"


def first_admin() -> User | None:
    """The oldest active administrator. A new installation gets one, with no usable password."""
    if not User.objects.exists():
        powers = {"is_staff": True, "is_superuser": True}
        User.objects.get_or_create(username="admin", defaults={"password": make_password(None), **powers})
    return User.objects.filter(is_superuser=True, is_active=True).order_by("pk").first()


def account(username: str | None) -> User:
    """The person whom a command names, or else the first administrator."""
    admin = first_admin()
    user = User.objects.filter(username=username, is_active=True).first() if username else admin
    if user is None:
        raise Refusal(
            f"No active account is named {username!r}. Add it in the admin, under Users."
            if username
            else "No administrator is active. Make one with the `createsuperuser` command."
        )
    return user


def link_for(user: User) -> str:
    return dashboard_url() + reverse("link", args=[user.pk, LinkTokens().make_token(user)])


def redeem(user_id: int, token: str) -> User | None:
    """The link's person, for the first caller only."""
    people = User.objects.filter(pk=user_id, is_active=True)
    user = people.first()
    if user is None or not LinkTokens().check_token(user, token):
        return None
    return user if people.filter(last_login=user.last_login).update(last_login=timezone.now()) else None
