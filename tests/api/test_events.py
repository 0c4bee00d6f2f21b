import json
import threading
from contextlib import ExitStack

from channels.db import database_sync_to_async

from swarms.api.models import Token
from swarms.api.rest import events as events_module
from swarms.engine.events import emit
from swarms.engine.transactions import locked
from swarms.missions import control


def events_in(lines):
    return (json.loads(line.removeprefix("data: ")) for line in lines if line.startswith("data: "))


def test_the_stream_gives_each_event_once_and_ends_with_the_mission(api, stored_mission):
    mission = stored_mission()
    with locked(mission.pk):
        for _ in range(450):
            emit(mission.pk, "note")
    url = f"/missions/{mission.pk}/events"
    with api.stream("GET", f"{url}/stream", headers={"Last-Event-ID": "1"}) as stream:
        control.stop(mission)
        events = list(events_in(stream.iter_lines()))
    mission.refresh_from_db()
    assert [event["number"] for event in events] == list(range(2, mission.last_event + 1))
    assert [event["data"]["status"] for event in events if event["kind"] == "mission"][-1] == "cancelled"
    assert api.get(url, params={"after": 1}).json() == events[:200]


def test_open_streams_hold_no_threads_and_end_when_the_token_is_revoked(api, stored_mission):
    mission = stored_mission()
    before = threading.active_count()
    with ExitStack() as stack:
        url = f"/missions/{mission.pk}/events/stream"
        streams = [events_in(stack.enter_context(api.stream("GET", url)).iter_lines()) for _ in range(30)]
        assert {next(stream)["number"] for stream in streams} == {1}
        assert threading.active_count() - before < 10
        Token.objects.all().delete()
        with locked(mission.pk):
            emit(mission.pk, "secret")
        assert "secret" not in {event["kind"] for stream in streams for event in stream}


def test_an_event_that_follows_a_revocation_is_not_sent_however_they_interleave(api, stored_mission, monkeypatch):
    mission, read = stored_mission(), events_module.stored_events

    @database_sync_to_async
    def revoke_and_emit():
        Token.objects.all().delete()
        with locked(mission.pk):
            emit(mission.pk, "secret")

    async def read_late(*arguments):
        await revoke_and_emit()
        return await read(*arguments)

    monkeypatch.setattr(events_module, "stored_events", read_late)
    with api.stream("GET", f"/missions/{mission.pk}/events/stream") as stream:
        assert "secret" not in {event["kind"] for event in events_in(stream.iter_lines())}
