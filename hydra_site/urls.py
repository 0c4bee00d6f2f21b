from importlib.util import find_spec

from django.contrib import admin
from django.urls import include, path

from hydra_site.features import FEATURES

urlpatterns = [
    path("admin/", admin.site.urls),
    *(path("", include(f"{feature}.urls")) for feature in FEATURES if find_spec(f"{feature}.urls")),
]
