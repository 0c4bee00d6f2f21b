from django.urls import path

from swarms.packages import views

app_name = "packages"
urlpatterns = [
    path("registry/", views.registry, name="registry"),
    path("registry/offers/", views.offers, name="offers"),
    path("registry/<slug:name>/install/", views.review, {"upgrading": False}, name="install"),
    path("registry/<slug:name>/upgrade/", views.review, {"upgrading": True}, name="upgrade"),
    path("registry/<slug:name>/remove/", views.removal, name="remove"),
]
