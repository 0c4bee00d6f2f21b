from typing import Any

from django.http import HttpRequest


class SuperuserOnly:
    """For settings that run programs or open files as Hydra's own account. No permission grants that."""

    def has_module_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return bool(request.user.is_active and request.user.is_superuser)

    has_view_permission = has_add_permission = has_change_permission = has_delete_permission = has_module_permission
