from agents.models.head import HeadEdit, ProjectTrust
from agents.models.provider import ModelOverride, Provider
from agents.models.workspace import Workspace

__all__ = ["HeadEdit", "ModelOverride", "ProjectTrust", "Provider", "Workspace"]
