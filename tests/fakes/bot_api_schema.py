"""Checks Bot API requests and updates against aiogram's models, which are generated from Telegram's documentation.

Importing this takes several seconds.
"""

import json

from aiogram import methods, types
from pydantic import BaseModel

METHODS = {
    model.__api_method__.lower(): model
    for model in (getattr(methods, name) for name in methods.__all__)
    if isinstance(getattr(model, "__api_method__", None), str)
}


def check_request(method, params):
    """Raises ValueError for a parameter that is missing, unknown or of the wrong type."""
    _refuse_unknown_fields(METHODS[method.lower()].model_validate(params))


def check_update(update):
    _refuse_unknown_fields(types.Update.model_validate(json.loads(json.dumps(update))))


def _refuse_unknown_fields(value):
    """aiogram keeps them, to outlive new versions of the API."""
    if isinstance(value, list):
        for item in value:
            _refuse_unknown_fields(item)
    elif isinstance(value, BaseModel):
        if value.model_extra:
            raise ValueError(f"{type(value).__name__} has no field {', '.join(value.model_extra)}")
        for name in value.model_fields_set:
            _refuse_unknown_fields(getattr(value, name))
