from typing import Any

from django.urls import path

from swarms.web.consumers import MissionSocket, RunSocket, SiteSocket

SOCKETS: dict[str, Any] = {
    "ws/missions/": SiteSocket,
    "ws/missions/<slug:mission_id>/": MissionSocket,
    "ws/missions/<slug:mission_id>/runs/<path:run_id>/": RunSocket,
}

websocket_urlpatterns = [path(route, socket.as_asgi()) for route, socket in SOCKETS.items()]
