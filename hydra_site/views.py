from typing import Any, cast

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.models import User
from django.contrib.auth.views import PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from hydra_site.signin import redeem


@login_not_required
@require_GET
@never_cache
def follow_link(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    if user := redeem(user_id, token):
        login(request, user, backend="django.contrib.auth.backends.ModelBackend")
    elif not request.user.is_authenticated:
        return render(request, "site/link_spent.html", status=403)
    return redirect(settings.LOGIN_REDIRECT_URL)


class ChangePassword(SuccessMessageMixin, PasswordChangeView):  # type: ignore[type-arg]
    template_name = "site/password.html"
    success_url = settings.LOGIN_REDIRECT_URL
    success_message = "Your password is saved."

    def get_form_class(self) -> type[Any]:
        """A person who came in by a link has no old password to give."""
        return PasswordChangeForm if cast(User, self.request.user).has_usable_password() else SetPasswordForm
