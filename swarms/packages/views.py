from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from agents.errors import Refusal
from agents.registry.install import install, removal_of, remove
from agents.registry.models import index_urls
from agents.registry.plan import plan_install, plan_upgrade
from swarms.packages.catalogue import catalogue, verified
from swarms.packages.review import losses, reviews_of
from swarms.web.access import refusal_as_message, user_of

SHOWN = 60


def registry(request: HttpRequest) -> HttpResponse:
    return render(request, "packages/registry.html", {"installed": verified()})


def offers(request: HttpRequest) -> HttpResponse:
    """A fragment, so that a slow index does not hold up the page."""
    found, problems = catalogue()
    search = request.GET.get("q", "").casefold()
    page = Paginator([each for each in found if search in f"{each.title} {each}".casefold()], SHOWN)
    context = {"page": page.get_page(request.GET.get("page")), "problems": problems, "search": search}
    return render(request, "packages/offers.html", context)


def review(request: HttpRequest, name: str, upgrading: bool) -> HttpResponse:
    if upgrading or request.method == "POST":
        _require_staff(request)
    with refusal_as_message(request):
        index_url = request.GET.get("index", "")
        if index_url and index_url not in index_urls():
            raise Refusal("That index is not set up. Staff can add it in the admin.")
        plan = (plan_upgrade if upgrading else plan_install)(name, index_url)
        if not plan.candidates:
            messages.info(request, plan.outcome)
        elif request.POST.get("fingerprint") == plan.fingerprint:
            install(plan, by=user_of(request).get_username())
            messages.success(request, plan.outcome)
        else:
            context = {"plan": plan, "reviews": reviews_of(plan), "changed": request.method == "POST"}
            return render(request, "packages/review.html", context)
    return redirect("packages:registry")


def removal(request: HttpRequest, name: str) -> HttpResponse:
    _require_staff(request)
    if request.method == "POST":
        with refusal_as_message(request):
            messages.success(request, remove(name))
        return redirect("packages:registry")
    try:
        warnings = losses(names := removal_of(name))
    except Refusal as refusal:
        warnings, names = [str(refusal)], []
    return render(request, "packages/remove.html", {"title": f"Remove {name}", "names": names, "warnings": warnings})


def _require_staff(request: HttpRequest) -> None:
    if not user_of(request).is_staff:
        raise PermissionDenied
