from django.urls import URLPattern, URLResolver, include, path
from django.views.generic import TemplateView

from swarms.web import agent_views, controls, lists, mission_views

of_a_mission = [
    path("", mission_views.page, name="mission"),
    path("parts/<slug:name>/", mission_views.part, name="part"),
    path("map/<int:number>/", mission_views.cells, name="cells"),
    path("map/<int:number>/names/<int:page>/", mission_views.names, name="names"),
    path("agents/<int:number>/<int:position>/", agent_views.agent, name="agent"),
    path("runs/<path:run_id>/", agent_views.run, name="run"),
    path("stop/", controls.stop, name="stop"),
    path("pause/", controls.pause, name="pause"),
    path("resume/", controls.resume, name="resume"),
    path("retry/", controls.retry, name="retry"),
    path("steer/", controls.steer, name="steer"),
    path("share/", controls.share, name="share"),
    path("delete/", controls.delete, name="delete"),
]

pages: list[URLPattern | URLResolver] = [
    path("counts/", TemplateView.as_view(template_name="web/counts.html"), name="counts"),
    path("sample/", controls.sample, name="sample"),
    path("missions/", lists.missions, name="missions"),
    path("missions/<slug:mission_id>/", include(of_a_mission)),
]

urlpatterns = [
    path("", lists.overview, name="overview"),
    path("", include((pages, "web"))),
]
