# Gates pull requests and the merge queue, and records the default branch.
name: Benchmark

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled] # labels: for perf-accepted
  merge_group:
  push:
    branches: [main]

permissions: {}

jobs:
  compare:
    if: github.event_name != 'push'
    runs-on: ubuntu-latest
    concurrency:
      group: laggard-${{ github.ref }}
      cancel-in-progress: true
    permissions:
      contents: read
      pull-requests: write # comments
      statuses: write # the status "laggard"
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - id: laggard
        uses: OWNER/laggard@main
      - name: Keep the report, which forks.yml publishes if this job could not
        if: ${{ !cancelled() && steps.laggard.outputs.report }}
        uses: actions/upload-artifact@v7
        with:
          name: laggard-report
          path: |
            ${{ steps.laggard.outputs.report }}
            ${{ steps.laggard.outputs.flame-graph }}
          overwrite: true

  record:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    permissions:
      contents: write # the branch laggard-data, and comments on commits
      pull-requests: write # comments
      issues: write # only if comments on commits are forbidden
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: OWNER/laggard@main
