# For a runner of your own. Read docs/security.md first: it says who may run code on it.
name: GPU benchmark

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled] # labels: for perf-accepted
  push:
    branches: [main]

permissions: {}

jobs:
  compare:
    # Saves the runner from a careless approval. A fork can edit this line, so it is no defence.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: [self-hosted, gpu]
    concurrency:
      group: laggard-gpu-${{ github.ref }}
      cancel-in-progress: true
    permissions:
      contents: read
      pull-requests: write # comments
      statuses: write # the status "laggard / gpu.toml"
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: OWNER/laggard@main
        with:
          config: gpu.toml # with providers = ["cuda"], and a `python` that has onnxruntime-gpu

  record:
    if: github.event_name == 'push'
    runs-on: [self-hosted, gpu]
    permissions:
      contents: write # the branch laggard-data, and comments on commits
      pull-requests: write # comments
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: OWNER/laggard@main
        with:
          config: gpu.toml
