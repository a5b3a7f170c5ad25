"""Chromium, driven through Playwright."""
