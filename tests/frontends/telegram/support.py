import asyncio

from bot.core.chat import ConversationId

USER = 7
PRIVATE, GROUP = ConversationId(USER), ConversationId(-100)


class Door:
    def __init__(self):
        self.received, self.taps, self.migrations = [], [], []
        self.open = asyncio.Event()
        self.open.set()
        self.knocks, self.fault = 0, None

    async def receive(self, incoming):
        self.knocks += 1
        await self.open.wait()
        if self.fault:
            raise self.fault
        if incoming.text == "poison":
            raise ValueError("a fault behind the door")
        self.received.append(incoming)

    async def admitted(self):
        return frozenset(range(USER, USER + 3))

    async def tap(self, tap):
        self.taps.append(tap)
        return "Noted"

    async def migrate(self, old_chat, new_chat):
        self.migrations.append((old_chat, new_chat))


async def until(probe):
    async with asyncio.timeout(30):
        while not (found := probe()):
            await asyncio.sleep(0.005)
    return found
