"""Inputs and expected outputs that the user has stored."""
