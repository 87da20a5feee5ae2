"""Profiles of a function: by line, and by the operators of its sessions."""
