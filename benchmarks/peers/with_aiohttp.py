"""The floor: the least that any Python client could do. It stores nothing."""

import json
import os

import aiohttp
import uvloop
import workload

URL = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
SCHEMAS = {
    "read": {"type": "object", "properties": {"path": {"type": "string"}}},
    "report": workload.Report.model_json_schema(),
}
REQUEST = {
    "model": workload.MODEL,
    "stream": True,
    "tools": [{"type": "function", "function": {"name": name, "parameters": SCHEMAS[name]}} for name in SCHEMAS],
}


async def next_call(session, messages):
    async with session.post(URL, json=REQUEST | {"messages": messages}) as response:
        chunks = [json.loads(line[5:]) async for line in response.content if line.startswith(b"data: {")]
    pieces = [piece for chunk in chunks for one in chunk["choices"] for piece in one["delta"].get("tool_calls", ())]
    pieces[0]["function"]["arguments"] = "".join(piece["function"]["arguments"] for piece in pieces)
    return pieces[0]


async def main():
    session = aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0))

    async def review(task):
        messages = [{"role": "system", "content": workload.INSTRUCTIONS}, {"role": "user", "content": task}]
        while (call := await next_call(session, messages))["function"]["name"] == "read":
            text = await workload.read(**json.loads(call["function"]["arguments"]))
            messages.append({"role": "assistant", "tool_calls": [call]})
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": text})
        return workload.Report.model_validate_json(call["function"]["arguments"])

    await workload.time_swarm(workload.all_at_once(review))


uvloop.run(main())
