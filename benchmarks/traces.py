"""The memory and time that reading an ONNX Runtime trace takes, up to its million events.

python benchmarks/traces.py
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from speed import LAGGARD

RECORD = """
import sys, numpy as np, onnxruntime as ort, workloads
options = ort.SessionOptions()
options.enable_profiling, options.profile_file_prefix = True, sys.argv[1]
model = workloads.model(workloads.dense, rows=2, width=2, layers=249)
session = ort.InferenceSession(model.SerializeToString(), options)
for _ in range(int(sys.argv[2]) // 500):
    session.run(None, {"x0": np.ones((2, 2), "f")})
print(session.end_profiling())
"""

if __name__ == "__main__":
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    for wanted in (10_000, 100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as scratch:
            record = [sys.executable, "-c", RECORD, f"{scratch}/trace", str(wanted)]
            trace = Path(
                subprocess.check_output(record, cwd=Path(__file__).parent, text=True).strip()
            )
            with trace.open() as lines:
                events = sum('"cat"' in line for line in lines)
            start = time.perf_counter()
            reader = subprocess.Popen([LAGGARD, "show", trace], stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(reader.pid, 0)
            assert status == 0
            print(
                f"{events:,} events, {trace.stat().st_size / 1e6:.0f} MB: read in "
                f"{time.perf_counter() - start:.1f} s, peak memory {usage.ru_maxrss / 1e3:.0f} MB"
            )
