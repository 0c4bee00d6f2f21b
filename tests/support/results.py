"""Stored swarms with chosen findings."""

import pytest


@pytest.fixture
def stored_swarm(db, admin_user):
    """`stored_swarm(["amount:number"], {"a.txt": Finding(...)})`; further arguments go to every row."""
    import msgspec

    from agents.heads.resolver import resolve_head
    from swarms.findings.fields import parse_fields
    from swarms.models import Budget, LeadRow, Mission, Result, Run, Swarm
    from swarms.models.swarm import columns_from

    def store(fields, findings, model="openai/any", **columns):
        head = msgspec.to_builtins(resolve_head("general")) | {"model": model}
        shared = {"head_snapshot": head, "field_specs": msgspec.to_builtins(parse_fields(fields))}
        budget = Budget.objects.create()
        mission = Mission.objects.create(owner=admin_user, goal="Review", budget=budget, status="partial", **shared)
        run = Run.objects.create(id=mission.pk, mission=mission, role="parent", status="done")
        swarm = Swarm.objects.create(mission=mission, parent=run, number=1, origin=run.pk, size=len(findings), **shared)
        for position, (target, finding) in enumerate(findings.items()):
            row = Result.objects.create(
                swarm=swarm, position=position, target=target, **columns_from(finding), **columns
            )
            for number, lead in enumerate(finding.leads):
                about = {"claim": lead.claim, "confidence": lead.confidence}
                verified = any(evidence.verified for evidence in lead.evidence)
                LeadRow.objects.create(swarm=swarm, result=row, number=number, verified=verified, **about)
        return swarm

    return store


@pytest.fixture
def contracts(stored_swarm):
    from swarms.findings.values import Dissent, Evidence, Finding, Lead

    fee = Evidence("fee of 900", True, "a.pdf", 2, 41, ("The buyer pays a ", "fee of 900", " each year."))
    first = {"amount": 900, "party": "Émile & Co", "renews": True, "signed": "2024-03-01", "tags": ["nda", "Über"]}
    second = {"amount": 1000.5, "party": "=1+1", "renews": False, "signed": "2023-01-31", "tags": ["nda"]}
    disputed = {"amount": (Dissent(1000.5), Dissent(7))}
    findings = {
        "a.pdf": Finding(
            "success", "A supply deal.", first, {"amount": fee}, (Lead("High fee", 0.9, (fee,)),), coverage=1
        ),
        "b.pdf": Finding("success", "<r><b>bold</b></r>", second, leads=(Lead("Odd", 0.4),), disagreements=disputed),
        "c.pdf": Finding("success", "Half read.", dict.fromkeys(first), coverage=0.5),
        "d.pdf": Finding("success", "Nothing here.", dict.fromkeys(first), coverage=1),
        "e.pdf": Finding("failed", error="The file is encrypted.", cause="unreadable"),
    }
    fields = ["amount:number", "party", "renews:boolean", "signed:date", "tags:list"]
    return stored_swarm(fields, findings, cells=[["amount", "-5"], ["owner", "Ada"]])
