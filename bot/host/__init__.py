"""The machine, its lock, its cgroups and its GPUs."""
