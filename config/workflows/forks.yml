# Beside cpu.yml or matrix.yml: comments for forks and Dependabot, whose token cannot.
name: Benchmark comment

on: # zizmor: ignore[dangerous-triggers] nothing is checked out, and reports are only data
  workflow_run:
    workflows: [Benchmark]
    types: [completed]

permissions: {}

jobs:
  publish:
    if: >-
      github.event.workflow_run.event == 'pull_request' &&
      github.event.workflow_run.conclusion != 'cancelled' &&
      (github.event.workflow_run.head_repository.full_name != github.repository ||
      startsWith(github.event.workflow_run.head_branch, 'dependabot/'))
    runs-on: ubuntu-latest
    permissions:
      actions: read # the other run's artifacts
      contents: read # checks the report's commit
      pull-requests: write # comments
      statuses: write # the status "laggard"
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: laggard-*
          path: ${{ runner.temp }}/reports
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - uses: OWNER/laggard@main
        with:
          reports: ${{ runner.temp }}/reports
