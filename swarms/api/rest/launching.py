from typing import IO, Any, cast

from django.http import HttpRequest
from ninja import File, Form, Router, UploadedFile

from agents.errors import Refusal
from agents.models import Workspace
from swarms.api import orders, shapes, state
from swarms.api.rest.base import caller
from swarms.inputs.preview import preview
from swarms.inputs.uploads import store_upload, upload_files
from swarms.teams.library import entries

router = Router(tags=["Launching"])


@router.get("/heads", response=list[shapes.Head])
def list_heads(request: HttpRequest) -> Any:
    """The heads that a mission can be given to."""
    return state.head_list()


@router.get("/workspaces", response=list[shapes.Named])
def list_workspaces(request: HttpRequest) -> Any:
    """The folders that you may work in."""
    return Workspace.objects.granted_to(caller(request))


@router.get("/teams", response=list[shapes.Team])
def list_teams(request: HttpRequest) -> Any:
    """The teams that you can run."""
    return [
        {"name": entry.name, "description": team.description, "caveats": team.caveats}
        for entry in entries(caller(request))
        if (team := entry.team)
    ]


@router.post("/uploads", response={201: shapes.Upload})
def upload(
    request: HttpRequest, file: File[list[UploadedFile]], path: Form[list[orders.Name] | None] = None
) -> dict[str, Any]:
    """Store files for two days, unpacking any zip. To keep folders, send a `path` with each `file`."""
    paths = path or [each.name or "" for each in file]
    if len(paths) != len(file):
        raise Refusal("Send one path for each file, or none at all.")
    upload_id = store_upload(caller(request), zip(paths, cast(list[IO[bytes]], file), strict=True))
    stored = upload_files(caller(request), upload_id)
    return {"id": upload_id, "files": len(stored), "bytes": sum(each.size for each in stored)}


@router.post("/preview", response=shapes.Preview)
def preview_launch(request: HttpRequest, order: orders.Launch) -> Any:
    """The targets that a launch would have, and a rough cost. Nothing is spent."""
    return preview(order.as_request(caller(request))).as_json(most=100)
