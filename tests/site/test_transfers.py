import time

import httpx
import pytest
from django.contrib.auth.decorators import login_not_required
from django.http import StreamingHttpResponse
from django.urls import path

pytestmark = pytest.mark.urls(__name__)

MEGABYTE = b"x" * 2**20
made = []


@login_not_required
def download(request, megabytes, ending):
    async def pieces():
        for number in range(megabytes):
            made.append(number)
            yield MEGABYTE
        if ending == "fails":
            raise LookupError

    made.clear()
    return StreamingHttpResponse(pieces())


urlpatterns = [path("<int:megabytes>/<ending>", download)]


def test_a_download_waits_for_its_reader(server):
    with httpx.stream("GET", f"{server}/100/ends") as response:
        time.sleep(0.5)
        assert 0 < len(made) < 50
        assert sum(map(len, response.iter_raw())) == 100 * len(MEGABYTE)


def test_a_download_that_fails_midway_is_broken_off(server):
    with pytest.raises((httpx.ReadError, httpx.RemoteProtocolError)):
        httpx.get(f"{server}/2/fails")
