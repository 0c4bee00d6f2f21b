"""What a person can do to a conversation."""

from swarms.engine.transactions import locked
from swarms.mail.delivery import deliver, restart_limits, stop_missions
from swarms.mail.models import Conversation, Mailbox
from swarms.missions.launch import checked_text


def write_to(mailbox: Mailbox, author: str, text: str) -> None:
    """The head reads it, after any mail that was held. If no mission can start for it, nothing is stored."""
    text = checked_text(text, "message")
    with locked(mailbox.conversation.missions[0].pk):
        restart_limits(mailbox.conversation)
        mailbox.messages.create(author=author, text=text)
        deliver(mailbox)


def stop_conversation(conversation: Conversation) -> None:
    with locked(conversation.missions[0].pk):
        stop_missions(conversation)
