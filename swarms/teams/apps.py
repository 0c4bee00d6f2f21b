from django.apps import AppConfig


class TeamsConfig(AppConfig):
    name = "swarms.teams"

    def ready(self) -> None:
        from swarms.engine import hooks
        from swarms.teams import builder, finishing, retrying
        from swarms.teams.models import MODE, is_team
        from swarms.web import slots

        hooks.JOB_KINDS[MODE] = "swarms.teams.conducting.work_on_team"
        hooks.PREPARING += [finishing.equip_step, builder.equip_builder]
        hooks.DELEGATE_ENDED.append(retrying.wake_team)
        hooks.RETRYABLE.append(retrying.steps_to_retry)
        hooks.REOPENING.append(retrying.reopen_steps)
        slots.add(
            slots.NavItem("Teams", "teams:list", "team", order=60),
            # Once there is an answer, it goes above the graph.
            slots.Panel(
                "Team", "teams:panel", lambda mission: is_team(mission) and not mission.answer, 60, place="top"
            ),
            slots.Panel("Team", "teams:panel", lambda mission: is_team(mission) and bool(mission.answer), 10),
            slots.Panel("Proposed team", "teams:proposal_panel", builder.is_builder, refresh_on=("mission",)),
        )
