"""Checking what a model says it did against what its tools did, in chats, jobs and subagents alike."""
