"""On the path of `setup`: notes where each Python process there took its modules from."""

import atexit
import contextlib
import importlib
import os
import sys


def _write_log(path: str) -> None:
    # Not getattr: that would make lazy modules load.
    modules = [module for module in list(sys.modules.values()) if isinstance(module, type(sys))]
    files = [object.__getattribute__(module, "__dict__").get("__file__") for module in modules]
    with contextlib.suppress(OSError), open(path, "ab") as log:
        log.write(b"".join(os.fsencode(file) + b"\n" for file in files if isinstance(file, str)))


atexit.register(_write_log, os.environ.get("LAGGARD_IMPORT_LOG", os.devnull))

# Give way to the interpreter's own sitecustomize, which this one hides.
sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
_this = sys.modules.pop("sitecustomize")
try:
    importlib.import_module("sitecustomize")
except ImportError:
    sys.modules["sitecustomize"] = _this
