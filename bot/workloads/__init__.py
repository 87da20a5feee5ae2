"""What can be timed: a model, a function, a command or another tool's harness."""
