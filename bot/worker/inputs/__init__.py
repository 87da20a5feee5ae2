"""What a model or a function is fed."""
