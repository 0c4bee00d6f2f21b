from django.apps import AppConfig


class MailConfig(AppConfig):
    name = "swarms.mail"

    def ready(self) -> None:
        from agents.tools.catalog import register
        from swarms.engine import hooks
        from swarms.mail import delegating, delivery, peers, sending
        from swarms.models import Mission
        from swarms.web import slots

        register(sending.dispatch_message, delegating.delegate)
        Mission.OFFSHOOT_OPTIONS.append(delivery.OPTION)
        hooks.PREPARING.append(peers.introduce_peers)
        hooks.CHECKPOINT += [delivery.take_mail, delegating.take_results]
        hooks.DELEGATE_ENDED.append(delegating.wake_caller)
        hooks.REOPENING.append(delivery.rejoin)
        hooks.MISSION_ENDED.append(delivery.pass_mail_on)
        slots.add(
            slots.NavItem("Mesh", "mail:mesh", "mesh", order=50),
            slots.Panel("Conversation", "mail:panel", delivery.may_have_mail, refresh_on=("missions",), place="side"),
        )
