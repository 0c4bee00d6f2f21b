from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.http import content_disposition_header

from agents.admin.base import ModelAdmin
from agents.admin.head_form import HeadForm
from agents.errors import Refusal
from agents.heads.export import export_heads
from agents.heads.fields import FIELDS
from agents.heads.layers import Source
from agents.heads.resolver import distrust_project, resolve, resolve_heads, trust_project
from agents.models import HeadEdit
from agents.providers import default_model


class HeadAdmin(ModelAdmin):
    """Lists resolved heads rather than rows: a head has a row only while it has edits."""

    form = HeadForm

    def get_fields(self, request: HttpRequest, obj: HeadEdit | None = None) -> list[Any]:
        return ["name"]

    def get_readonly_fields(self, request: HttpRequest, obj: HeadEdit | None = None) -> list[str]:
        return ["name"] if obj else []

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {}

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> HeadEdit | None:
        if object_id not in resolve_heads():
            return None
        return HeadEdit.objects.filter(name=object_id).first() or HeadEdit(name=object_id)

    def has_delete_permission(self, request: HttpRequest, obj: HeadEdit | None = None) -> bool:
        return super().has_delete_permission(request, obj) and not (obj and obj._state.adding)

    def save_model(self, request: HttpRequest, obj: HeadEdit, form: Any, change: bool) -> None:
        obj.changes = form.changes
        if obj.changes:
            obj.save()
        else:
            HeadEdit.objects.filter(name=obj.name).delete()

    def construct_change_message(self, request: HttpRequest, form: Any, *args: Any, **kwargs: Any) -> Any:
        message = super().construct_change_message(request, form, *args, **kwargs)
        resets = [f"{FIELDS[key].label} (reset)" for key in form.resets]
        return [*message, {"changed": {"fields": resets}}] if resets else message

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        form = context["adminform"].form
        context |= {"form": form, "mistakes": form.resolution.mistakes(), "show_save_and_add_another": False}
        if form.head.name:
            context |= {"title": form.head.name, "subtitle": None}
        return super().render_change_form(request, context, *args, **kwargs)

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        return super().delete_view(request, object_id, {"unedited": resolve().unedited})

    def response_delete(self, request: HttpRequest, obj_display: str, obj_id: Any) -> HttpResponse:
        outcome = "follows its files again" if obj_id in resolve_heads() else "was deleted"
        messages.success(request, f"The head “{obj_display}” {outcome}.")
        return redirect("admin:agents_headedit_changelist")

    def get_urls(self) -> list[URLPattern]:
        # No head's name has a dot.
        return [
            path("hydra.json", self.admin_site.admin_view(self.export_view), name="agents_headedit_export"),
            path("project.trust", self.admin_site.admin_view(self.trust_view), name="agents_headedit_trust"),
            *super().get_urls(),
        ]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        self._require_view(request)
        resolution = resolve()
        rows = [(head, [s for s in Source if s in head.sources.values()]) for head in resolution.heads.values()]
        context = {
            "title": "Heads",
            "rows": rows,
            "resolution": resolution,
            "mistakes": resolution.mistakes(),
            "default_model": default_model(),
            "has_add_permission": self.has_add_permission(request),
        }
        return self._page(request, "list", context)

    def export_view(self, request: HttpRequest) -> HttpResponse:
        self._require_view(request)
        headers = {"Content-Disposition": content_disposition_header(True, "hydra.json")}
        return HttpResponse(export_heads(resolve_heads().values()), "application/json", headers=headers)

    def trust_view(self, request: HttpRequest) -> HttpResponse:
        if not self.has_change_permission(request):
            raise PermissionDenied
        if request.method != "POST":
            if not (project := resolve().project):
                raise Http404("This project has no hydra.json.")
            asked = {
                name: [
                    (FIELDS[key].key, ", ".join(v) if isinstance(v, list | tuple) else v) for key, v in changes.items()
                ]
                for name, changes in project.asked.heads.items()
            }
            return self._page(
                request, "trust", {"title": "The project's heads", "project": project, "asked": asked.items()}
            )
        if "revoke" in request.POST:
            distrust_project()
            messages.success(request, "The project's hydra.json is no longer trusted.")
        else:
            try:
                trust_project(request.POST.get("fingerprint", ""), request.user.pk)
            except Refusal as refusal:
                messages.error(request, str(refusal))
            else:
                messages.success(request, "The project's hydra.json is trusted, until it or a prompt file changes.")
        return redirect("admin:agents_headedit_changelist")

    def _require_view(self, request: HttpRequest) -> None:
        if not self.has_view_or_change_permission(request):
            raise PermissionDenied

    def _page(self, request: HttpRequest, name: str, context: dict[str, Any]) -> HttpResponse:
        shared = {**self.admin_site.each_context(request), "opts": self.opts}
        return TemplateResponse(request, f"admin/agents/headedit/{name}.html", shared | context)
