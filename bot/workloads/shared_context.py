"""What the workloads of one comparison share: the machine, and notes on what disturbed it."""

import contextlib
from collections.abc import Iterator

from bot.host import machine
from bot.host.cgroups import Cgroups
from bot.host.cpus import Loads, usable_cpus
from bot.host.lock import host_lock
from bot.process.scratch_and_launchers import Resources
from bot.results.evidence import Machine


class Context:
    def __init__(self, resources: Resources) -> None:
        self.scratch, self.launchers = resources.scratch, resources.launchers
        self.progress = resources.progress
        self.cgroups = Cgroups()
        self.cpus, self._loads = usable_cpus(self.cgroups), Loads()
        self.gpus: list[str] = []
        """Those that have been used."""
        self.notes: list[str] = []

    @property
    def machine(self) -> Machine:
        return machine.describe(self.gpus)

    @contextlib.contextmanager
    def exclusive(self) -> Iterator[None]:
        with host_lock(self.progress):
            self.cpus = usable_cpus(self.cgroups, self._loads.busy())
            counters = machine.Counters(self.cgroups)
            yield
            self.notes += counters.disturbances()
