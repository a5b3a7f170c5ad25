"""One subagent on its own, for `kala spawn`."""

from dataclasses import dataclass

from bot.agent.context import Context
from bot.agent.orders import Order, flow
from bot.core.codec import dump
from bot.core.halt import Halted
from bot.team.delegation import run_tasks
from bot.team.orders import Result
from bot.team.plan import TaskSpec, plan


@dataclass(frozen=True)
class Spawn(Order):
    FLOW = "spawn"

    spec: TaskSpec


@flow
async def spawn(ctx: Context, order: Spawn) -> str:
    async def run() -> Result:
        (result,) = await run_tasks(ctx, plan(ctx, await ctx.services.vault.snapshot(), [order.spec]), width=1)
        return result

    try:
        result = await ctx.run.step("spawn", Result, run)
    except Halted as halted:
        result = Result("", order.spec.persona, order.spec.goal, "failed", error=halted.halt.detail)
    return dump(Result, result)
