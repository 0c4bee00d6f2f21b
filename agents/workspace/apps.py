from django.apps import AppConfig


class WorkspaceConfig(AppConfig):
    name = "agents.workspace"
    label = "workspace_tools"

    def ready(self) -> None:
        from agents.tools.catalog import register
        from agents.workspace.reading import find, grep, ls, read
        from agents.workspace.shell.bash import bash
        from agents.workspace.writing import edit, propose_change, write

        register(read, ls, find, grep, write, edit, propose_change, bash)
