from django.urls import path

from swarms.forks import views

app_name = "forks"
urlpatterns = [
    path("missions/<slug:mission_id>/fork/<int:number>/", views.fork_at, name="fork"),
    path("missions/<slug:mission_id>/family/", views.family, name="family"),
    path("missions/<slug:mission_id>/compare/<slug:other_id>/", views.comparison, name="compare"),
]
