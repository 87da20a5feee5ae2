# Three shards and one comment. No job both runs the pull request's code and can write.
name: Benchmark

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled] # labels: for perf-accepted
  merge_group:

permissions: {}

concurrency:
  group: laggard-${{ github.ref }}
  cancel-in-progress: true

jobs:
  measure:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - id: laggard
        uses: OWNER/laggard@main
        with:
          shard: ${{ matrix.shard }}/3
      - if: ${{ !cancelled() && steps.laggard.outputs.report }}
        uses: actions/upload-artifact@v7
        with:
          name: laggard-${{ matrix.shard }}
          path: ${{ steps.laggard.outputs.report }}
          overwrite: true

  publish:
    needs: measure
    if: ${{ !cancelled() }} # a shard that failed must fail the result
    runs-on: ubuntu-latest
    permissions:
      contents: read # the trend, from the branch laggard-data
      pull-requests: write # comments
      statuses: write # the status "laggard"
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: laggard-*
          path: ${{ runner.temp }}/reports
      - uses: OWNER/laggard@main
        with:
          reports: ${{ runner.temp }}/reports
