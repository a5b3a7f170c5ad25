"""The servers that `mcp.json` declares."""

RESERVED_NAMES = frozenset(
    (
        *("notes", "memory", "schedule", "web", "browser", "terminal", "team"),
        *("handoff", "delegate_task", "subagents", "send_file"),
    )
)
"""The toolsets of the first release, whose names no server can have. This never grows: a toolset that came later
gives way to a server of its name, so that an upgrade takes nobody's server away."""
