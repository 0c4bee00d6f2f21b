import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from typing import IO, Any, cast

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect

from agents.bundles import limits
from agents.errors import Refusal
from swarms.inputs.forms import FIELD_TYPES, LaunchForm, initial_like
from swarms.inputs.latest import Latest
from swarms.inputs.preview import Inputs, Preview, preview, read_inputs
from swarms.inputs.request import LaunchRequest
from swarms.inputs.service import start
from swarms.inputs.sources import find_files
from swarms.inputs.uploads import store_upload, top_level, upload_files
from swarms.web.access import user_of, visible_mission

SHOWN = 50
LARGE = 1_000  # targets
COMMAND_HINT = re.compile(r" \(--[^)]*\)")

_latest = Latest[Inputs]()


@require_GET
def launch_page(request: HttpRequest) -> HttpResponse:
    like = visible_mission(request, request.GET["like"]) if request.GET.get("like", "").isalnum() else None
    head = request.GET.get("head", "")
    form = LaunchForm(user_of(request), initial=initial_like(like) if like else {"head": head})
    context = {
        "form": form,
        "like": like,
        "options": [option for option in form.options if option.is_offered()],
        "field_types": FIELD_TYPES,
        "max_files": limits.MAX_FILES,
        "max_bytes": limits.MAX_BYTES,
    }
    return render(request, "inputs/launch.html", context | form.offer_choices())


@require_POST
def start_mission(request: HttpRequest) -> HttpResponse:
    try:
        mission = start(LaunchForm(user_of(request), request.POST).launch_request())
    except Refusal as refusal:
        return render(request, "inputs/problem.html", {"problem": COMMAND_HINT.sub("", str(refusal))})
    return HttpResponseClientRedirect(mission.get_absolute_url())


@require_POST
def preview_fragment(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    form = LaunchForm(user, request.POST)
    shown = preview_of(form)
    context = {
        "form": form,
        "preview": shown,
        "found": shown.found,
        "problem": COMMAND_HINT.sub("", shown.problem),
        "shown": f":{SHOWN}",
        "first_targets": [(t, " · ".join(filter(None, t.cells.values()))) for t in shown.found.targets[:SHOWN]],
        "hidden_targets": max(len(shown.found.targets) - SHOWN, 0),
        "uploads": {name: listing(user, request.POST.get(name, "")) for name in ("upload", "list_upload")},
    }
    return render(request, "inputs/preview.html", context)


def preview_of(form: LaunchForm) -> Preview:
    def read(request: LaunchRequest) -> Inputs:
        return recent_inputs(form.inputs_alone(), form.posted.get("nonce", ""))

    try:
        return preview(form.launch_request(), read)
    except Refusal as refusal:
        return replace(preview(form.inputs_alone(), read), problem=str(refusal), warnings=[], estimate=None)


def recent_inputs(request: LaunchRequest, nonce: str) -> Inputs:
    """A large input is read once for each load of the page. A launch always reads it afresh."""
    folder = find_files(request).folder  # every time, because a workspace can be withdrawn or moved
    seen_from = nonce, folder and folder.root
    if inputs := _latest.get((request, seen_from)):
        return inputs
    inputs = read_inputs(request)
    if inputs.found and len(inputs.found.targets) > LARGE:
        # From now on the page's menus send back the sheet, row and column that were worked out.
        _latest.keep(inputs, (request, seen_from), (replace(request, pick=inputs.found.picked), seen_from))
    return inputs


def listing(user: User, upload_id: str) -> dict[str, Any] | None:
    """An upload's top-level files and folders."""
    if not upload_id:
        return None
    sizes = defaultdict(list)
    with suppress(Refusal):
        for file in upload_files(user, upload_id):
            sizes[top_level(file), "/" in file.path].append(file.size)
    entries = [
        {"name": name, "files": len(each) if is_folder else None, "size": sum(each)}
        for (name, is_folder), each in sorted(sizes.items())
    ]
    return {"entries": entries, "files": sum(map(len, sizes.values())), "size": sum(map(sum, sizes.values()))}


@require_POST
def upload(request: HttpRequest) -> HttpResponse:
    """Each file comes with its path, because a browser's own file name leaves the folders out."""
    streams, paths = cast(list[IO[bytes]], request.FILES.getlist("file")), request.POST.getlist("path")
    beside = request.POST.get("beside", "").split()
    try:
        if len(streams) != len(paths):
            raise Refusal("The upload was cut short. Try again.")
        upload_id = store_upload(
            user_of(request), zip(paths, streams, strict=True), beside, request.POST.get("without", "")
        )
    except Refusal as refusal:
        return JsonResponse({"error": str(refusal)})
    return JsonResponse({"id": upload_id})
