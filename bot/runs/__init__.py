"""Durable runs. The only package that imports DBOS."""
