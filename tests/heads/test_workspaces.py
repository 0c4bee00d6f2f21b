import pytest
from django.core.exceptions import ValidationError

from agents.models import Workspace


@pytest.mark.parametrize(
    ("path", "reason"),
    [("docs", "whole path"), ("{}/gone", "no folder"), ("{}/home", "own data"), ("{}/link", "own data"), ("/", "disk")],
)
def test_a_wrong_folder_is_refused(head_files, tmp_path, path, reason):
    (tmp_path / "link").symlink_to(head_files.home)
    with pytest.raises(ValidationError, match=reason):
        Workspace(name="docs", path=path.format(tmp_path)).full_clean()


def test_staff_have_every_workspace_and_grant_them_to_others(admin_client, admin_user, django_user_model, tmp_path):
    ann = django_user_model.objects.create_user("ann")
    for name, users in (("hers", [ann.pk]), ("other", [])):
        admin_client.post("/admin/agents/workspace/add/", {"name": name, "path": str(tmp_path), "users": users})
    assert [workspace.name for workspace in Workspace.objects.granted_to(admin_user)] == ["hers", "other"]
    assert [workspace.name for workspace in Workspace.objects.granted_to(ann)] == ["hers"]
