import uvloop
import workload
from agno.agent import Agent
from agno.models.openai import OpenAIChat
from openai import AsyncOpenAI


async def main():
    shared = {
        "model": OpenAIChat(id=workload.MODEL, async_client=AsyncOpenAI(http_client=workload.tuned_openai())),
        "system_message": workload.INSTRUCTIONS,
        "output_schema": workload.Report,
        "parse_response": False,  # or Agno would not stream
        "telemetry": False,
    }

    async def review(task):
        events = Agent(tools=[workload.read], **shared).arun(task, stream=True)
        text = [event.content or "" async for event in events if event.event == "RunContent"]
        return workload.Report.model_validate_json("".join(text))

    await workload.time_swarm(workload.all_at_once(review))


uvloop.run(main())
