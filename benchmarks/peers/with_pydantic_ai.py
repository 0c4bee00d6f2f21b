import uvloop
import workload
from openai import AsyncOpenAI
from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider


async def main():
    provider = OpenAIProvider(openai_client=AsyncOpenAI(http_client=workload.tuned_openai()))
    model = OpenAIChatModel(workload.MODEL, provider=provider)
    reviewer = Agent(model, instructions=workload.INSTRUCTIONS, tools=[workload.read], output_type=workload.Report)

    async def follow(context, stream):
        async for _ in stream:
            pass

    async def review(task):
        result = await reviewer.run(task, event_stream_handler=follow)
        return result.output

    await workload.time_swarm(workload.all_at_once(review))


uvloop.run(main())
