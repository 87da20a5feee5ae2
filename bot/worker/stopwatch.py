"""Runs one command, and reports its time, peak memory and exit status.

Launched by path with -I -S. A child's peak memory starts at the size of the process that it was
forked from, so that has to be a small one.
"""

import os
import signal
import sys
import time

if __name__ == "__main__":
    descriptor, cpus, command = int(sys.argv[1]), sys.argv[2].split(), sys.argv[3]
    os.set_inheritable(descriptor, False)
    if cpus and sys.platform == "linux":
        os.sched_setaffinity(0, map(int, cpus))
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    start = time.perf_counter()
    if (pid := os.fork()) == 0:
        os.execv("/bin/sh", ["sh", "-ec", command])
    _, status, usage = os.wait4(pid, 0)
    seconds = time.perf_counter() - start
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    code = os.waitstatus_to_exitcode(status)
    os.write(descriptor, b'{"seconds": %r, "peak": %d, "status": %d}\n' % (seconds, peak, code))
