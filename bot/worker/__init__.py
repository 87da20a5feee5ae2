"""Runs in the user's Python (3.9 or newer), so it imports nothing from bot."""
