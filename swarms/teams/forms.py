from collections.abc import Sequence
from typing import IO, Any, cast

from django import forms
from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile

from agents.errors import Refusal
from agents.models import Workspace
from swarms.inputs.forms import text
from swarms.inputs.options import first_error
from swarms.inputs.request import LaunchRequest
from swarms.inputs.uploads import store_upload
from swarms.reach.option import WebAccess


class GoalForm(forms.Form):
    """It only gathers a `LaunchRequest`; the services do the checking."""

    goal = text("Goal", forms.Textarea, rows=4, required=True)
    workspace = text("Workspace", forms.Select)
    pasted = text("Targets", forms.Textarea, "One on each line.", rows=5, spellcheck="false")
    any_site = WebAccess.base_fields["any_site"]
    budget = forms.FloatField(required=False, label="Budget in dollars", help_text="A hard cap.")

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user
        self.workspaces = [(workspace.name, workspace.name) for workspace in Workspace.objects.granted_to(user)]
        self.fields["workspace"].widget.choices = [("", "None"), *self.workspaces]

    def launch_request(self, files: Sequence["UploadedFile[Any]"] = ()) -> LaunchRequest:
        if not self.is_valid():
            raise Refusal(first_error(self))
        data, streams = self.cleaned_data, [(file.name or "", cast(IO[bytes], file)) for file in files]
        return LaunchRequest(
            goal=data["goal"],
            owner=self.user,
            workspace=data["workspace"],
            upload=store_upload(self.user, streams) if streams else "",
            pasted=data["pasted"],
            budget_usd=data["budget"],
            options={"any_site": data["any_site"]},
        )
