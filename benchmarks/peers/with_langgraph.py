from operator import add
from typing import Annotated, TypedDict

import uvloop
import workload
from langchain.agents import create_agent
from langchain.agents.structured_output import ToolStrategy
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.types import Send


class Swarm(TypedDict):
    tasks: list[str]
    reports: Annotated[list, add]


async def main():
    model = ChatOpenAI(
        model=workload.MODEL, streaming=True, use_responses_api=False, http_async_client=workload.tuned_openai()
    )
    reviewer = create_agent(
        model, [workload.read], system_prompt=workload.INSTRUCTIONS, response_format=ToolStrategy(workload.Report)
    )

    async def review(task: str):
        state = await reviewer.ainvoke({"messages": [{"role": "user", "content": task}]})
        return {"reports": [state["structured_response"]]}

    plan = StateGraph(Swarm)
    plan.add_node("review", review)
    plan.add_conditional_edges(START, lambda state: [Send("review", task) for task in state["tasks"]])

    async with AsyncSqliteSaver.from_conn_string("checkpoints.sqlite3") as checkpoints:
        graph = plan.compile(checkpointer=checkpoints)

        async def swarm(tasks):
            thread = {"configurable": {"thread_id": str(len(tasks))}}
            async for _ in graph.astream({"tasks": tasks}, thread, stream_mode="messages", subgraphs=True):
                pass
            return (await graph.aget_state(thread)).values["reports"]

        await workload.time_swarm(swarm)


uvloop.run(main())
