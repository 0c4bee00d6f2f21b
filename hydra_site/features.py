"""Each feature is a Django app that brings its own models, tools, pages and commands."""

FEATURES = [
    "agents",
    "agents.bundles",
    "agents.workspace",
    "swarms",
    "swarms.approvals",
    "swarms.inputs",
    "swarms.ops",
    "swarms.tables",
    "swarms.terminal",
    "swarms.web",
]
