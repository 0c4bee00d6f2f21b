from django.apps import AppConfig


class ApprovalsConfig(AppConfig):
    name = "swarms.approvals"

    def ready(self) -> None:
        from agents.tools.catalog import register
        from swarms.approvals import applying, asking, terminal
        from swarms.approvals.models import Approval
        from swarms.engine import hooks
        from swarms.terminal.prompts import PROMPTS
        from swarms.web import slots

        register(applying.apply_changes)
        hooks.PREPARING.append(asking.let_it_ask)
        hooks.CHECKPOINT.append(asking.withdraw_overtaken)
        hooks.MISSION_ENDED.append(asking.withdraw_pending)
        PROMPTS.append(terminal.prompt_for_approval)
        slots.add(
            slots.NavItem(
                "Approvals",
                "approvals:inbox",
                "inbox",
                order=40,
                count=lambda user: Approval.objects.for_user(user).pending().count(),
            ),
            slots.Panel("Approvals", "approvals:panel", refresh_on=("approval",), place="top"),
        )
