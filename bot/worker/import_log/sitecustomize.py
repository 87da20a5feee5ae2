"""On the path of the user's code: gives it its own side's modules, and notes which it took."""

import atexit
import os
import sys

LOG = os.environ.get("LAGGARD_IMPORT_LOG", "")


def write_log() -> None:
    # Not getattr: that would make lazy modules load.
    modules = [module for module in list(sys.modules.values()) if isinstance(module, type(sys))]
    files = [object.__getattribute__(module, "__dict__").get("__file__") for module in modules]
    with open(LOG, "ab") as log:
        log.write(b"".join(os.fsencode(file) + b"\n" for file in files if isinstance(file, str)))


def _prefer(root: str, checkout: str) -> None:
    """Put this side's files before any installed copy, unless `setup` installed that here."""
    last, standard = len(sys.path), os.path.realpath(sys.base_prefix) + "/lib"
    installed = next((i for i, entry in enumerate(sys.path) if entry.endswith("-packages")), last)
    for index, entry in enumerate(sys.path):
        real = os.path.realpath(entry) + "/"
        is_source = "-packages/" not in real and not real.startswith((root, standard))
        if is_source and real.startswith(checkout):
            twin = root + real[len(checkout) :]
            sys.path[index] = os.path.normpath(twin) if os.path.exists(twin) else entry
    place = last if (sys.prefix + "/").startswith(root) else installed
    sys.path[place:place] = filter(os.path.isdir, [root[:-1], root + "src"])


if os.access(LOG, os.W_OK):
    atexit.register(write_log)
sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
if "LAGGARD_SIDE" in os.environ:
    _prefer(os.environ["LAGGARD_SIDE"] + "/", os.environ["LAGGARD_CHECKOUT"] + "/")

# Give way to the interpreter's own sitecustomize, which this one hides.
_this = sys.modules["laggard_hook"] = sys.modules.pop("sitecustomize")
try:
    __import__("sitecustomize")
except ImportError:
    sys.modules["sitecustomize"] = _this
