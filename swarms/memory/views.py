from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from agents.heads.resolver import resolve_heads
from swarms.findings.text import storable
from swarms.forks.models import family_id, members
from swarms.memory.models import MAX_LESSON, MAX_LESSONS, MAX_NOTES, Lesson, Notebook, Review, kept_for
from swarms.models import Mission
from swarms.web.access import toast, user_of, visible_mission

Status = Lesson.Status
LIMITS = {"max_lesson": MAX_LESSON, "max_notes": MAX_NOTES}
SHOWN = 20


def _lessons(request: HttpRequest) -> QuerySet[Lesson]:
    return Lesson.objects.filter(kept_for(user_of(request))).exclude(status=Status.REJECTED)


def memory(request: HttpRequest) -> HttpResponse:
    user, lessons = user_of(request), _lessons(request).order_by("-status", "-pk")  # proposed ones first
    notebooks = list(Notebook.objects.filter(kept_for(user)))
    begun = {notebook.head_name for notebook in notebooks if notebook.owner_id}
    keepers = [name for name, head in resolve_heads().items() if head.keeps_notes and name not in begun]
    context = {
        "page": Paginator(lessons, SHOWN).get_page(request.GET.get("page")),
        "notebooks": notebooks + [Notebook(owner=user, head_name=name) for name in keepers],
    }
    return render(request, "memory/page.html", context | LIMITS)


def review_panel(request: HttpRequest, mission_id: str) -> HttpResponse:
    family = family_id(visible_mission(request, mission_id))
    # A review speaks of every branch, so it takes the right to see them all.
    hidden = members(family).exclude(pk__in=Mission.objects.visible_to(user_of(request)).values("pk"))
    review = Review.objects.filter(family=family).last()
    if review is None or hidden.exists():
        return HttpResponse()
    context = {"review": review, "lessons": _lessons(request).filter(review__family=family)}
    return render(request, "memory/review.html", context | LIMITS)


@require_POST
def judge(request: HttpRequest, lesson_id: int) -> HttpResponse:
    lesson = get_object_or_404(_lessons(request), pk=lesson_id)
    if "reject" in request.POST:
        lesson.status = Status.REJECTED
        lesson.save()
        return HttpResponse()
    lesson.text, lesson.status = " ".join(storable(request.POST.get("text", "")).split()), Status.ACCEPTED
    if not 0 < len(lesson.text) <= MAX_LESSON:
        return toast(f"A lesson has 1 to {MAX_LESSON} characters.", "bad")
    accepted = Lesson.objects.filter(owner=lesson.owner_id, head_name=lesson.head_name, status=Status.ACCEPTED)
    if accepted.exclude(pk=lesson.pk).count() >= MAX_LESSONS:
        return toast(f"{lesson.head_name} already has {MAX_LESSONS} lessons. Remove one first.", "bad")
    lesson.save()
    return render(request, "memory/lesson.html", {"lesson": lesson} | LIMITS)


@require_POST
def save_notes(request: HttpRequest) -> HttpResponse:
    text, seen = (storable(request.POST.get(name, "")).replace("\r\n", "\n").strip() for name in ("text", "seen"))
    if len(text) > MAX_NOTES:
        return toast(f"Notes hold at most {MAX_NOTES:,} characters.", "bad")
    owner = None if "unowned" in request.POST and user_of(request).is_staff else user_of(request)
    notebook, _ = Notebook.objects.get_or_create(owner=owner, head_name=storable(request.POST.get("head", ""))[:100])
    if not Notebook.objects.filter(pk=notebook.pk, text=seen).update(text=text):
        return toast("The head has added to its notes meanwhile. Copy your changes, and reload.", "bad")
    notebook.text = text
    return render(request, "memory/notebook.html", {"notebook": notebook, "saved": True} | LIMITS)
