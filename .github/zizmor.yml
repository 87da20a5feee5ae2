# The examples name major versions, to be copied as they are. Pin hashes in your own copies.
rules:
  unpinned-uses:
    config:
      policies:
        "*": ref-pin
