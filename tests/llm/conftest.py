import pytest

from agents.llm.client import ModelClient, Unobserved
from agents.llm.request import Prefix, Request, ToolSpec
from agents.steps import UserMessage

READ = ToolSpec("read", "Read a file.", {"type": "object", "properties": {"path": {"type": "string"}}})


@pytest.fixture(params=["openai", "anthropic"])
def dialect(request):
    return request.param


@pytest.fixture
async def model_client():
    client = ModelClient()
    yield client
    await client.aclose()


@pytest.fixture
def ask(model_client, simulator):
    """Make one call to the simulator. The steps follow a first user message."""

    async def ask(*steps, to="openai", prefix=None, live=None, observer=None, **options):
        request = Request(prefix or Prefix("Be brief.", (READ,)), [UserMessage("Go."), *steps], **options)
        endpoint = simulator.endpoint(to) if isinstance(to, str) else to
        return await model_client.attempt(endpoint, request, observer or Unobserved(), [] if live is None else live)

    return ask
