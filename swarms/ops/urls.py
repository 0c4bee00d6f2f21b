from django.urls import path

from swarms.ops import views

urlpatterns = [
    path("healthz", views.health, name="health"),
    path("metrics", views.metrics, name="metrics"),
    path("workers/", views.workers, name="workers"),
]
