from agents.models.workspace import Workspace

__all__ = ["Workspace"]
