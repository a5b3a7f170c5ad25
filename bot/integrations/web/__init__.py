"""Fetching and searching the web, through a guard against private addresses."""
