from django.urls import include, path
from django.views.generic import TemplateView

pages = [
    path("counts/", TemplateView.as_view(template_name="web/counts.html"), name="counts"),
    path("missions/", TemplateView.as_view(template_name="base.html"), name="missions"),
]

urlpatterns = [
    path("", TemplateView.as_view(template_name="base.html"), name="overview"),
    path("", include((pages, "web"))),
]
