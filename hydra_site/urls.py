from importlib.util import find_spec

from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView, LogoutView
from django.templatetags.static import static
from django.urls import include, path
from django.views.generic import RedirectView

from hydra_site import views
from hydra_site.features import FEATURES

urlpatterns = [
    path("login/", LoginView.as_view(template_name="site/login.html"), name="login"),
    path("login/<int:user_id>/<token>/", views.follow_link, name="link"),
    path("logout/", login_not_required(LogoutView.as_view()), name="logout"),
    path("password/", views.ChangePassword.as_view(), name="password_change"),
    path("favicon.ico", login_not_required(RedirectView.as_view(url=static("web/logo.svg")))),
    path("admin/password_change/", RedirectView.as_view(pattern_name="password_change")),
    path("admin/", admin.site.urls),
    *(path("", include(f"{feature}.urls")) for feature in FEATURES if find_spec(f"{feature}.urls")),
]
