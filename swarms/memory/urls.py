from django.urls import path

from swarms.memory import views

app_name = "memory"
urlpatterns = [
    path("memory/", views.memory, name="page"),
    path("memory/lessons/<int:lesson_id>/", views.judge, name="judge"),
    path("memory/notes/", views.save_notes, name="notes"),
    path("missions/<mission_id>/review/", views.review_panel, name="review"),
]
