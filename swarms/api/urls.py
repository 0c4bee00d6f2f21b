from django.urls import include, path, re_path
from django.views.generic import RedirectView

from swarms.api import views
from swarms.api.rest import site

pages = [
    path("tokens/", views.tokens, name="tokens"),
    path("tokens/<int:token_id>/revoke/", views.revoke, name="revoke"),
    path("api/", RedirectView.as_view(pattern_name="api:docs")),
    path("api/docs", views.docs, name="docs"),
]

urlpatterns = [path("", include((pages, "api"))), path("api/", site.urls()), re_path("^api/", site.unknown)]
