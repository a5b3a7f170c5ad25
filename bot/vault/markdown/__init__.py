"""Parsing Obsidian's Markdown as people type it."""
