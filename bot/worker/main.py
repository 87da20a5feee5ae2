"""Launched by path: loads this folder as a package that no user's module can shadow."""

import importlib
import importlib.machinery
import importlib.util
import os
import sys

if __name__ == "__main__":
    folder = os.path.dirname(os.path.realpath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != folder]
    spec = importlib.machinery.ModuleSpec("laggard_worker", None, is_package=True)
    spec.submodule_search_locations = [folder]
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    launcher = importlib.import_module("laggard_worker.launcher")
    launcher.serve(int(sys.argv[1]), sys.argv[2], "preload" in sys.argv[3:])
