"""The REST API, put together."""

from inspect import iscoroutinefunction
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
    for pattern in patterns:
        view = vars(pattern)["callback"]
        vars(pattern)["callback"] = login_not_required(_methods_in_json(view))  # operations ask for a token instead
    return patterns, app_name, namespace


def _methods_in_json(view: Any) -> Any:
    """Ninja refuses a wrong method in plain text."""

    def reworded(response: HttpResponse) -> HttpResponse:
        if response.status_code == 405:
            allowed = response["Allow"]
            response = problem(405, f"This path does not take that method. Use one of: {allowed}.")
            response["Allow"] = allowed
        return response

    async def respond_later(request: HttpRequest, **arguments: str) -> HttpResponse:
        return reworded(await view(request, **arguments))

    def respond(request: HttpRequest, **arguments: str) -> HttpResponse:
        return reworded(view(request, **arguments))

    return csrf_exempt(respond_later if iscoroutinefunction(view) else respond)


@csrf_exempt
@login_not_required
def unknown(request: HttpRequest) -> HttpResponse:
    return problem(404, "The API has no such path. None ends in a slash, and /api/docs lists them all.")
