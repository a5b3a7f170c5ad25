"""Subagents: starting them, watching and steering them, and merging their results."""

from bot.agent.feature import Feature, Toolset
from bot.features.delegation.batch import batch, fan_out, spawn
from bot.features.delegation.commands import steer_task, steer_with, stop_process, stop_task, tasks
from bot.features.delegation.edits import pass_on_edit
from bot.features.delegation.merge import merge
from bot.features.delegation.subagent import subagent
from bot.features.delegation.tools import delegate_task, offer_delegation, offer_subagents, subagents

FEATURE = Feature(
    toolsets=[
        Toolset(delegate_task.name, [delegate_task], default_for=("turn", "background"), offer=offer_delegation),
        Toolset(subagents.name, [subagents], default_for=("turn",), offer=offer_subagents),
    ],
    commands=[tasks],
    actions=[stop_task, steer_task, steer_with, stop_process],
    flows=[batch, subagent, merge, spawn],
    fan_out=fan_out,
    on_edit=pass_on_edit,
)
