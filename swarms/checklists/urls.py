from django.urls import path

from swarms.checklists import views

app_name = "checklists"
urlpatterns = [path("missions/<mission_id>/checklist/", views.panel, name="panel")]
