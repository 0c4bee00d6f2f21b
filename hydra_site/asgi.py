import os
from importlib import import_module
from importlib.util import find_spec

from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "hydra_site.settings")
pages = get_asgi_application()  # sets Django up, which the imports below need

from channels.auth import AuthMiddlewareStack  # noqa: E402
from channels.routing import ProtocolTypeRouter, URLRouter  # noqa: E402

from hydra_site.features import FEATURES  # noqa: E402
from hydra_site.sockets import SocketGuard  # noqa: E402
from swarms.api.asgi import Http  # noqa: E402
from swarms.web.refreshes import RefreshesInTurn  # noqa: E402

routes = [
    route
    for feature in FEATURES
    if find_spec(f"{feature}.routing")
    for route in import_module(f"{feature}.routing").websocket_urlpatterns
]
application = ProtocolTypeRouter(
    {"http": RefreshesInTurn(Http(pages)), "websocket": AuthMiddlewareStack(SocketGuard(URLRouter(routes)))}
)
