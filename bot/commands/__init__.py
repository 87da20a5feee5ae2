"""The command line and the action. Only these print or exit."""
