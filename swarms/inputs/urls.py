from django.urls import path

from swarms.inputs import views

app_name = "inputs"

urlpatterns = [
    path("launch/", views.launch_page, name="launch"),
    path("launch/preview/", views.preview_fragment, name="preview"),
    path("launch/upload/", views.upload, name="upload"),
    path("launch/start/", views.start_mission, name="start"),
]
