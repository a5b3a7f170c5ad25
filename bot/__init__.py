"""Kala: a Telegram assistant whose team is a folder of Markdown notes."""
