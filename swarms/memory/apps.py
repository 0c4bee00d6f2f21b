from django.apps import AppConfig


class MemoryConfig(AppConfig):
    name = "swarms.memory"

    def ready(self) -> None:
        from swarms.engine import hooks
        from swarms.memory import recall, reviews
        from swarms.memory.models import Lesson, kept_for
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
                count=lambda user: Lesson.objects.filter(kept_for(user), status=Lesson.Status.PROPOSED).count(),
            ),
            slots.Panel("Review", "memory:review", refresh_on=("review",), place="side", order=80),
        )
