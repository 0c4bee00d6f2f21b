from django.apps import AppConfig
from django.db.models.signals import post_save


class ReachConfig(AppConfig):
    name = "swarms.reach"

    def ready(self) -> None:
        from swarms.engine import hooks
        from swarms.inputs import options
        from swarms.reach import access, grants, option

        options.register(option.WebAccess)
        hooks.PREPARING.append(access.offer_web)
        post_save.connect(grants.on_steer, "swarms.Steer")
        post_save.connect(grants.on_mail, "mail.Message")
