"""Messages that the controller gives too."""

UNUSED_PROVIDER = (
    "{} took none of the model's nodes, so it would not be what is timed. "
    "Remove it from `providers`, or export the model with operators that it has."
)
