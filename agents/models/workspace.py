import os
from pathlib import Path
from typing import TYPE_CHECKING, Self

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models

if TYPE_CHECKING:
    from django.contrib.auth.models import User


class WorkspaceQuerySet(models.QuerySet["Workspace"]):
    def granted_to(self, user: "User | None") -> Self:
        """No user means the terminal, which may use any."""
        return self.filter(users=user) if user and not user.is_staff else self.all()


class Workspace(models.Model):
    """A folder that missions may work in."""

    name = models.SlugField(unique=True)
    path = models.CharField(
        max_length=1000, help_text="The folder's absolute path, the same for the dashboard and every worker."
    )
    users = models.ManyToManyField(
        settings.AUTH_USER_MODEL, blank=True, related_name="workspaces", help_text="Staff may use every workspace."
    )

    objects = WorkspaceQuerySet.as_manager()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if not self.path or "\0" in self.path:
            return
        folder = Path(os.path.expanduser(self.path))  # noqa: PTH111 (pathlib's raises on an unknown user)
        if problem := folder_problem(folder):
            raise ValidationError({"path": problem})
        self.path = str(folder)


def folder_problem(folder: Path) -> str:
    if not folder.is_absolute():
        return "Write the whole path, such as /srv/contracts."
    if not os.path.isdir(folder):  # noqa: PTH112 (pathlib's raises on a path that may not be searched)
        return f"There is no folder {folder} on the machine where Hydra runs. Create it, or correct the path."
    if not os.access(folder, os.R_OK | os.X_OK):
        return f"Hydra may not read {folder}. Change its permissions, or choose another folder."
    if folder.resolve().is_relative_to(settings.HYDRA_HOME):
        return "This is Hydra's own data, which agents may not read. Choose a folder outside it."
    if folder.resolve() == Path(folder.anchor):
        return "This is the whole disk. Choose the folder that holds the files."
    return ""
