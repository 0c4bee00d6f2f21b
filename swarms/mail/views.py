from django.core.paginator import Paginator
from django.db.models import Count, Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from agents.errors import Refusal
from swarms.mail import control
from swarms.mail.mesh import mesh_of
from swarms.mail.models import Conversation, Mailbox
from swarms.mail.sending import MAX_HOPS, MAX_MESSAGES
from swarms.web.access import toast, user_of, visible_mission

MESSAGES_SHOWN, CONVERSATIONS_SHOWN = 20, 8


def mesh(request: HttpRequest, conversation_id: int | None = None) -> HttpResponse:
    conversations = Conversation.objects.for_user(user_of(request))
    if conversation_id is None:
        if (latest := conversations.first()) is None:
            return render(request, "mail/none.html")
        if "HX-Request" in request.headers:  # the empty page, asking whether it still is
            return HttpResponse(headers={"HX-Redirect": latest.get_absolute_url()})
        return redirect(latest)
    conversation = get_object_or_404(conversations.select_related("budget"), pk=conversation_id)
    drawn = mesh_of(conversation)
    chosen = next((node for node in drawn.heads if node.name == request.GET.get("head")), None)
    mail = chosen.mailbox.messages.all() if chosen and chosen.mailbox else conversation.messages
    mail = mail.prefetch_related("mailbox", "read_by").reverse()
    context = {
        "conversation": conversation,
        "mesh": drawn,
        "chosen": chosen,
        "live": [node.mailbox for node in drawn.heads if node.is_live],
        "page": Paginator(mail, MESSAGES_SHOWN).get_page(request.GET.get("page")),
        "used": conversation.counted_messages.aggregate(messages=Count("pk"), hops=Max("hop", default=0)),
        "limits": {"messages": MAX_MESSAGES, "hops": MAX_HOPS},
        "others": conversations.exclude(pk=conversation.pk)[:CONVERSATIONS_SHOWN],
    }
    return render(request, "mail/live.html" if "HX-Request" in request.headers else "mail/mesh.html", context)


def write(request: HttpRequest, mailbox_id: int) -> HttpResponse:
    user = user_of(request)
    mailbox = get_object_or_404(Mailbox, pk=mailbox_id, conversation__in=Conversation.objects.for_user(user))
    if request.method != "POST":
        return render(request, "mail/write.html", {"mailbox": mailbox})
    try:
        control.write_to(mailbox, user.get_username(), request.POST.get("text", ""))
    except Refusal as refusal:
        return toast(str(refusal), "bad")
    return trigger_client_event(toast(f"Sent to {mailbox}"), "mail-sent")


@require_POST
def stop(request: HttpRequest, conversation_id: int) -> HttpResponse:
    control.stop_conversation(get_object_or_404(Conversation.objects.for_user(user_of(request)), pk=conversation_id))
    return toast("Stopped")


def panel(request: HttpRequest, mission_id: str) -> HttpResponse:
    mission = visible_mission(request, mission_id)
    conversation = Conversation.objects.for_user(user_of(request)).filter(mailboxes__members__mission=mission).first()
    if conversation is None:
        return HttpResponse()
    return render(request, "mail/panel.html", {"conversation": conversation, "mesh": mesh_of(conversation)})
