from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from swarms.api import reference
from swarms.api.rest.site import api
from swarms.api.tokens import issue
from swarms.web.access import refusal_as_message, user_of


@never_cache
def tokens(request: HttpRequest) -> HttpResponse:
    user, secret = user_of(request), ""
    if request.method == "POST":
        with refusal_as_message(request):
            secret = issue(user, request.POST.get("name", ""), "may_approve" in request.POST)
    context = {"tokens": user.api_tokens.all(), "secret": secret, "origin": request.build_absolute_uri("/")}
    return render(request, "api/tokens.html", context)


@require_POST
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    token = get_object_or_404(user_of(request).api_tokens, pk=token_id)
    token.delete()
    messages.success(request, f"“{token}” no longer works.")
    return redirect("api:tokens")


def docs(request: HttpRequest) -> HttpResponse:
    schema = api.get_openapi_schema()
    return render(request, "api/docs.html", {"groups": reference.groups(schema), "shapes": reference.shapes(schema)})
