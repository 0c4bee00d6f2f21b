from django.contrib import admin

from agents.admin.heads import HeadAdmin
from agents.admin.providers import ProviderAdmin
from agents.admin.workspaces import WorkspaceAdmin
from agents.models import HeadEdit, Provider, Workspace

admin.site.site_header = admin.site.site_title = "Hydra"
admin.site.index_title = "Admin"

admin.site.register(HeadEdit, HeadAdmin)
admin.site.register(Provider, ProviderAdmin)
admin.site.register(Workspace, WorkspaceAdmin)
