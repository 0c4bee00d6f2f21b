"""The REST API, put together."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from ninja import NinjaAPI

from swarms.api import shapes
from swarms.api.rest import approvals, events, launching, missions, results
from swarms.api.rest.base import EXPECTED, Bearer, StrictJson, explain, problem


class Api(NinjaAPI):
    def get_openapi_operation_id(self, operation: Any) -> str:
        return str(operation.view_func.__name__)

    def get_openapi_schema(self, **choices: Any) -> Any:
        schema = super().get_openapi_schema(**choices)
        schema["components"]["schemas"]["Problem"] = shapes.Problem.model_json_schema()
        content = {"application/json": {"schema": {"$ref": "#/components/schemas/Problem"}}}
        for methods in schema["paths"].values():
            for operation in methods.values():
                operation["responses"]["4XX"] = {"description": "Refused", "content": content}
        return schema


api = Api(title="Hydra", version="1", auth=Bearer(), parser=StrictJson(), docs_url=None, urls_namespace="rest")
for module in (launching, missions, events, results, approvals):
    api.add_router("", module.router)
for kind in EXPECTED:
    api.add_exception_handler(kind, explain)


def urls() -> tuple[list[Any], str, str]:
    patterns, app_name, namespace = api.urls
    patterns = [pattern for pattern in patterns if getattr(pattern, "name", "") != "api-root"]
    for pattern in patterns:
        login_not_required(vars(pattern)["callback"])  # each operation asks for a token instead
    return patterns, app_name, namespace


@csrf_exempt
@login_not_required
def unknown(request: HttpRequest) -> HttpResponse:
    return problem(404, "The API has no such path. None ends in a slash, and /api/docs lists them all.")
