from django.urls import path

from swarms.web.consumers import MissionSocket, RunSocket, SiteSocket

websocket_urlpatterns = [
    path("ws/missions/", SiteSocket.as_asgi()),
    path("ws/missions/<slug:mission_id>/", MissionSocket.as_asgi()),
    path("ws/missions/<slug:mission_id>/runs/<path:run_id>/", RunSocket.as_asgi()),
]
