"""From a commit to files on disk: checkouts, LFS, submodules and `setup`."""
