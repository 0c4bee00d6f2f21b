from collections import defaultdict
from itertools import zip_longest
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from agents.steps import Step
from swarms.approvals.models import Approval
from swarms.checklists.checklist import ABOUT_RAILS, SUBMIT, Checklist, checklists_in, chosen_rail
from swarms.models import Run, StoredStep
from swarms.models.run import decode_step
from swarms.web.access import watched_mission


def panel(request: HttpRequest, mission_id: str) -> HttpResponse:
    mission = watched_mission(request, mission_id)
    runs = mission.runs.filter(result=None, role__in=(Run.Role.PARENT, Run.Role.DELEGATE))
    steps: defaultdict[str, list[Step]] = defaultdict(list, {mission.pk: []})
    for run_id, body in StoredStep.objects.filter(ABOUT_RAILS, run__in=runs).values_list("run_id", "body"):
        steps[run_id].append(decode_step(body))
    approvals = Approval.objects.filter(mission=mission, tool=SUBMIT, status=Approval.Status.APPROVED)
    signers = dict(approvals.values_list("origin", "decider"))
    checklists = [each for run_id in steps for each in checklists_in(steps[run_id], chosen_rail(mission, run_id))]
    cards = [(checklist, _rows(checklist, signers, live=mission.is_live)) for checklist in checklists]
    return render(request, "checklists/panel.html", {"cards": cards})


def _rows(checklist: Checklist, signers: dict[str, str], *, live: bool) -> list[dict[str, Any]]:
    rows = []
    for task, submission in zip_longest(checklist.rail.tasks, checklist.passed):
        status, label = ("done", "Passed") if submission else ("queued", "To do")
        if task == checklist.current:
            submission = checklist.blocked
            status, label = ("running", "Current") if live and not submission else ("incomplete", "Stopped")
        signer = signers.get(submission.origin) if submission else None
        rows.append({"task": task, "status": status, "label": label, "submission": submission, "signer": signer})
    return rows
