"""Errors that are meant to be read."""


class KalaError(Exception):
    """A fault that its reader can mend. The message names the cause and the fix, and is shown without a traceback."""

    def __init__(self, message: str, indonesian: str = "") -> None:
        super().__init__(message)
        self.indonesian = indonesian or message
        """For a chat. Logs, the shell and models get the English."""


class ToolError(KalaError):
    """A tool could not do what was asked. The message goes back to the model."""


class MissingExtra(KalaError):
    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(
            f"{feature} needs the `{extra}` extra. In Kala's folder run `make install EXTRAS={extra}`, "
            f'or `pip install ".[{extra}]"`.',
            f"Fitur ini butuh paket tambahan `{extra}`. Di folder Kala, jalankan `make install EXTRAS={extra}`, "
            f'atau `pip install ".[{extra}]"`.',
        )
