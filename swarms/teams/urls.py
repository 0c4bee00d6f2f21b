from django.urls import path

from swarms.teams import views

app_name = "teams"
urlpatterns = [
    path("teams/", views.team_list, name="list"),
    path("teams/build/", views.build, name="build"),
    path("teams/named/<slug:name>/", views.team_page, name="team"),
    path("teams/named/<slug:name>/delete/", views.delete, name="delete"),
    path("teams/proposed/<slug:mission_id>/<int:number>/", views.proposal, name="proposal"),
    path("missions/<slug:mission_id>/team/", views.panel, name="panel"),
    path("missions/<slug:mission_id>/proposal/", views.proposal_panel, name="proposal_panel"),
]
