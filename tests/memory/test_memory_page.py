import re

from swarms.memory.models import Lesson
from swarms.memory.views import SHOWN
from tests.support.web import signed_in_as


def test_every_lesson_can_be_reached_and_proposed_ones_come_first(people):
    statuses = ["proposed"] * SHOWN + ["accepted"] * 3 + ["rejected"]
    Lesson.objects.bulk_create(Lesson(owner=people["owner"], head_name="general", status=each) for each in statuses)
    client = signed_in_as(people["owner"])

    first, second = (client.get("/memory/", {"page": number}).text for number in (1, 2))

    assert (first.count(">Accept<"), first.count("In the prompt")) == (SHOWN, 0)
    assert (second.count(">Accept<"), second.count("In the prompt")) == (0, 3)


def test_staff_alone_see_and_are_told_of_lessons_from_the_terminal(people, admin_client):
    Lesson.objects.create(owner=None, head_name="general", text="Read it twice.")

    staffs, others = (client.get("/memory/").text for client in (admin_client, signed_in_as(people["owner"])))

    assert "Read it twice." in staffs and re.search(r'class="count"[^>]*>1<', staffs)
    assert "Read it twice." not in others and not re.search(r'class="count"[^>]*>1<', others)
