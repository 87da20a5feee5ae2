"""Checkouts, worker processes, the schedule of turns and the machine."""
