"""Rendering in Chromium. Playwright is optional, and imported only to start a browser."""
