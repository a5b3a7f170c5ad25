"""The owner's mailbox: a toolset, and a source that routines can watch."""

from bot.agent.feature import Feature, Source, Toolset
from bot.features.mail.tools import mail, newest_mail, offer, unread_mail

FEATURE = Feature(
    toolsets=[Toolset("mail", [mail], access="owner", offer=offer)],
    sources={"mail": Source(items=newest_mail, digest=unread_mail)},
)
