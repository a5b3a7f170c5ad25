"""Judging which persona a request is for."""
