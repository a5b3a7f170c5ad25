"""The checks of the calendar and the mailbox. Each signs in, and changes nothing."""

from collections.abc import Callable
from functools import partial
from urllib.parse import urlsplit

from bot.cli.setup.findings import CheckResult
from bot.config.settings import Settings
from bot.core.errors import KalaError
from bot.integrations.calendar.client import describe
from bot.integrations.calendar.types import Calendars
from bot.integrations.mail.account import Account
from bot.integrations.mail.mailbox import check_smtp, search


def calendar(settings: Settings) -> list[CheckResult]:
    if not settings.calendar_urls:
        return [CheckResult("note", "Calendar", "None is set up. `kala init` connects one.")]
    calendars = Calendars.of(settings, settings.zone)
    return [_tried("Calendar", partial(describe, calendars, url)) for url in calendars.urls]


def mail(settings: Settings) -> list[CheckResult]:
    needed = {"IMAP_URL": settings.mail_imap_url, "USER": settings.mail_user, "PASSWORD": settings.mail_password}
    if not any(needed.values()) and not settings.mail_smtp_url:
        return [CheckResult("note", "Mail", "None is set up. `kala init` connects a mailbox.")]
    if missing := [f"KALA_MAIL_{name}" for name, value in needed.items() if not value]:
        return [CheckResult("FAIL", "Mail", f"It also needs {' and '.join(missing)}.")]
    account = Account.of(settings)

    def reads() -> str:
        return f"{urlsplit(account.imap_url).netloc} has {search(account, 'is:unread', 0).total} unread in the inbox."

    def sends() -> str:
        check_smtp(account)
        return f"{urlsplit(account.smtp_url).netloc} is ready to send as {account.address}."

    no_sending = CheckResult("note", "Mail", "With no KALA_MAIL_SMTP_URL, Kala reads and drafts, but can't send.")
    return [_tried("Mail", reads), _tried("Mail", sends) if account.smtp_url else no_sending]


def _tried(subject: str, attempt: Callable[[], str]) -> CheckResult:
    try:
        return CheckResult("ok", subject, attempt())
    except KalaError as error:
        return CheckResult("FAIL", subject, str(error))
