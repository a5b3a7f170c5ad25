"""One folder a feature. Its `__init__.py` declares it as `FEATURE`, and `bot/app.py` lists it."""
