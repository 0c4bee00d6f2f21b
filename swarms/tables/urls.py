from django.urls import include, path

from swarms.tables import views

of_a_swarm = [
    path("", views.results, name="results"),
    path("<int:position>/", views.evidence, name="evidence"),
    path("export.<slug:extension>", views.export, name="export"),
]

urlpatterns = [path("missions/<slug:mission_id>/results/<int:number>/", include((of_a_swarm, "tables")))]
