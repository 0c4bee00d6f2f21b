from django.apps import AppConfig


class RailsConfig(AppConfig):
    name = "agents.rails"
    verbose_name = "Taskrails"
