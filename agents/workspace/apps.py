from django.apps import AppConfig


class WorkspaceConfig(AppConfig):
    name = "agents.workspace"
    label = "workspace_tools"

    def ready(self) -> None:
        from agents.tools.catalog import register
        from agents.workspace.reading import find, grep, ls, read

        register(read, ls, find, grep)
