from django.apps import AppConfig


class MemoryConfig(AppConfig):
    name = "swarms.memory"

    def ready(self) -> None:
        from swarms.engine import hooks
        from swarms.memory import recall, reviews
        from swarms.web import slots

        hooks.JOB_KINDS["review"] = "swarms.memory.reflection.work_on_review"
        hooks.PREPARING.append(recall.recall)
        hooks.MISSION_ENDED.append(reviews.review_if_last)
        slots.add(
            slots.NavItem(
                "Memory",
                "memory:page",
                "note",
                "Library",
                count=lambda user: user.lessons.filter(status="proposed").count(),
            ),
            slots.Panel("Review", "memory:review", refresh_on=("review",), place="side", order=80),
        )
