from django.urls import path

from swarms.approvals import views

app_name = "approvals"
urlpatterns = [
    path("approvals/", views.inbox, name="inbox"),
    path("approvals/<int:approval_id>/", views.one, name="one"),
    path("missions/<mission_id>/approvals/", views.panel, name="panel"),
]
