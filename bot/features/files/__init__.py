"""Sending files to the chat. Received ones are `bot.chat.attachments`."""

from bot.agent.feature import Feature, Toolset
from bot.features.files.tools import send_file

FEATURE = Feature(toolsets=[Toolset(send_file.name, [send_file], default_for=("turn", "background"))])
