"""Language models and transcription: hosted, local and scripted."""

from bot.models.catalog import Models

__all__ = ["Models"]
