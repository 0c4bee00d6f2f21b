from django.urls import path

from swarms.mail import views

app_name = "mail"
urlpatterns = [
    path("mesh/", views.mesh, name="mesh"),
    path("mesh/<int:conversation_id>/", views.mesh, name="conversation"),
    path("mesh/<int:conversation_id>/stop/", views.stop, name="stop"),
    path("mesh/mailboxes/<int:mailbox_id>/", views.write, name="write"),
    path("missions/<mission_id>/conversation/", views.panel, name="panel"),
]
