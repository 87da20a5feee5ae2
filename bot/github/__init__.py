"""Events, comments and workflow files."""
