from contextlib import suppress

from agents.errors import Refusal
from swarms.approvals.deciding import Verdict, decide
from swarms.approvals.models import Approval
from swarms.models import Mission
from swarms.terminal.prompts import ask

VERDICTS: dict[str, Verdict] = {"y": "approve", "n": "deny", "a": "allow"}


def prompt_for_approval(mission: Mission) -> bool:
    approval = Approval.objects.pending().filter(mission=mission).first()
    if approval is None:
        return False
    choices = "[y]es, [n]o" if approval.each_time else "[y]es, [n]o, [a]lways in this mission"
    question = f"\n{approval} ({approval.level}):\n\n{approval.preview}\n\nApprove? {choices}: "
    while (verdict := VERDICTS.get(ask(question).strip().lower()[:1])) is None:
        question = f"Answer {choices}: "
    reason = ask("Why not? The model will read this: ") if verdict == "deny" else ""
    with suppress(Refusal):  # somebody answered in the browser first; if not, the question comes again
        decide(approval, None, verdict, reason)
    return True
