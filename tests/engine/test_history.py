import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.history import fitted, open_calls, size_of
from agents.llm.errors import ModelError
from agents.steps import Reply, ToolCall, ToolMessage, UserMessage


def conversation(turns):
    history = [UserMessage("The goal.")]
    for turn, (outputs, remark) in enumerate(turns):
        calls = tuple(ToolCall(f"{turn}-{place}", "read", "{}") for place in range(len(outputs)))
        history.append(Reply("Thinking.", calls))
        history += [ToolMessage(call.id, "read", "x" * size) for call, size in zip(calls, outputs, strict=True)]
        history += [UserMessage(f"Remark {turn}.", "person")] * remark
    return history


turns = st.lists(st.tuples(st.lists(st.integers(0, 3000), max_size=3), st.booleans()), min_size=1, max_size=12)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(turns, st.integers(10_000, 20_000))
def test_a_fitted_history_fits_stays_valid_and_keeps_what_people_wrote(turns, room):
    history = conversation(turns)

    messages = fitted(history, room)

    assert size_of(messages) <= room
    assert [m for m in messages if isinstance(m, UserMessage)] == [m for m in history if isinstance(m, UserMessage)]
    asked = [call.id for message in messages if isinstance(message, Reply) for call in message.calls]
    assert asked == [message.call_id for message in messages if isinstance(message, ToolMessage)]
    assert messages[-1] == history[-1]


def test_output_that_the_model_has_not_seen_is_never_dropped():
    with pytest.raises(ModelError, match="OLLAMA_CONTEXT_LENGTH"):
        fitted(conversation([([5000], False)]), 1000)


def test_open_calls_are_the_unanswered_ones_of_the_latest_reply():
    history = conversation([([1], False), ([1, 1, 1], False)])[:-2]

    assert [(place, call.id) for place, call in open_calls(history)] == [("3:1", "1-1"), ("3:2", "1-2")]


def test_old_messages_from_other_agents_go_last_and_oldest_first():
    first, second, unread = (UserMessage(letter * 1000, "from scout") for letter in "abc")
    history = [UserMessage("The goal."), first, Reply("x" * 1000), second, Reply("Noted."), unread]

    assert [message.text[0] for message in fitted(history, 3500)] == list("TabNc")
    assert [message.text[0] for message in fitted(history, 2500)] == list("T[bNc")
