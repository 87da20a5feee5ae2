"""GPUs, as their drivers show them from inside the process that uses them."""
