"""The checkboxes of the whole vault: listing, adding, finishing and moving them, and ringing those with a time."""

from bot.agent.feature import Feature, Source, Toolset
from bot.features.todo import commands, tools
from bot.features.todo.clock import ring_tasks
from bot.features.todo.deliver import ring_task, task_done, task_snooze
from bot.features.todo.listing import due_today

FEATURE = Feature(
    toolsets=[Toolset("notes", [tools.todo], access="everyone")],
    commands=[commands.todo],
    actions=[commands.todo_done, commands.todo_more, task_done, task_snooze],
    flows=[ring_task],
    background=[ring_tasks],
    sources={"tasks": Source(digest=due_today)},
)
