name: Laggard
description: Benchmarks ONNX models on your runner, and comments only on slowdowns that a rerun confirms.
branding:
  icon: clock
  color: red

inputs:
  config:
    description: The config file. Default laggard.toml at the repository's root.
    default: ""
  only:
    description: Benchmarks to run, one a line. Default all.
    default: ""
  id:
    description: Gives this job a comment of its own, where several jobs run one config.
    default: ""
  shard:
    description: Such as 2/8. The job measures that share of the cases, and publishes nothing.
    default: ""
  runner:
    description: This job's kind of runner, in a matrix of several. The job publishes nothing.
    default: ""
  runners:
    description: All the kinds in the matrix, separated by commas, so that a missing one fails.
    default: ""
  reports:
    description: A folder of other jobs' reports. The job merges and publishes them, and measures nothing.
    default: ""
  status:
    description: Whether to set a commit status.
    default: "true"
  fail-on-slowdown:
    description: Whether a confirmed slowdown or a broken limit fails the step.
    default: "true"
  token:
    description: Fetches commits, comments, and pushes to the branch laggard-data.
    default: ${{ github.token }}
  comment-author:
    description: The login that comments appear under. Set it when the token is a GitHub App's.
    default: github-actions[bot]
  python:
    description: Python 3.14, for Laggard's private environment. If this is another, one is looked for.
    default: python3
  wheels:
    description: A folder of wheels to install from, on a runner with no internet.
    default: ""
  working-directory:
    description: Where the repository is checked out.
    default: "."

outputs:
  verdict:
    description: The worst verdict, accepted or skipped.
    value: ${{ steps.publish.outputs.verdict || steps.confirm.outputs.verdict || steps.measure.outputs.verdict || steps.fetch.outputs.verdict }}
  slower:
    description: How many cases are confirmed slower.
    value: ${{ steps.publish.outputs.slower || steps.confirm.outputs.slower || steps.measure.outputs.slower }}
  report:
    description: The path of the JSON report, with the raw samples.
    value: ${{ steps.publish.outputs.report || steps.measure.outputs.report }}
  flame-graph:
    description: The path of the flame graph, if a function was profiled.
    value: ${{ steps.publish.outputs.flame-graph || steps.measure.outputs.flame-graph }}
  comment-url:
    description: The address of the comment, if there is one.
    value: ${{ steps.publish.outputs.comment-url }}

runs:
  using: composite
  steps:
    - id: install
      name: Install Laggard
      shell: bash
      env:
        LAGGARD_PYTHON: ${{ inputs.python }}
        LAGGARD_WHEELS: ${{ inputs.wheels }}
      run: exec bash "$GITHUB_ACTION_PATH/.github/scripts/install.sh"

    # -I keeps a `bot` package of the user's from being imported in place of ours.
    # exec lets a cancellation reach Python.
    - id: fetch
      name: Fetch commits
      if: inputs.reports == ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        LAGGARD_HOME: ${{ steps.install.outputs.home }}
        LAGGARD_CONFIG: ${{ inputs.config }}
        LAGGARD_ONLY: ${{ inputs.only }}
        LAGGARD_SHARD: ${{ inputs.shard }}
        LAGGARD_RUNNER: ${{ inputs.runner }}
        LAGGARD_RUNNERS: ${{ inputs.runners }}
        LAGGARD_FAIL_ON_SLOWDOWN: ${{ inputs.fail-on-slowdown }}
        LAGGARD_STATUS: ${{ inputs.status }}
        LAGGARD_TOKEN: ${{ inputs.token }}
      run: exec "$LAGGARD_HOME/venv/bin/python" -I -X utf8 -m bot.commands.action fetch

    - id: measure
      name: Measure
      if: inputs.reports == '' && steps.fetch.outputs.verdict == ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        LAGGARD_HOME: ${{ steps.install.outputs.home }}
        LAGGARD_CONFIG: ${{ inputs.config }}
        LAGGARD_ONLY: ${{ inputs.only }}
        LAGGARD_SHARD: ${{ inputs.shard }}
        LAGGARD_RUNNER: ${{ inputs.runner }}
        LAGGARD_RUNNERS: ${{ inputs.runners }}
        LAGGARD_FAIL_ON_SLOWDOWN: ${{ inputs.fail-on-slowdown }}
      # The workflow, or a runner other than GitHub's, may have exported the token.
      run: |
        unset GITHUB_TOKEN GH_TOKEN GITHUB_ENTERPRISE_TOKEN GH_ENTERPRISE_TOKEN LAGGARD_TOKEN
        unset INPUT_TOKEN ACTIONS_RUNTIME_TOKEN ACTIONS_ID_TOKEN_REQUEST_TOKEN
        exec "$LAGGARD_HOME/venv/bin/python" -I -X utf8 -m bot.commands.action measure

    - id: fetch-suspects
      name: Fetch suspect commits
      if: steps.measure.outputs.suspects == 'true'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        LAGGARD_HOME: ${{ steps.install.outputs.home }}
        LAGGARD_CONFIG: ${{ inputs.config }}
        LAGGARD_ONLY: ${{ inputs.only }}
        LAGGARD_SHARD: ${{ inputs.shard }}
        LAGGARD_RUNNER: ${{ inputs.runner }}
        LAGGARD_RUNNERS: ${{ inputs.runners }}
        LAGGARD_FAIL_ON_SLOWDOWN: ${{ inputs.fail-on-slowdown }}
        LAGGARD_TOKEN: ${{ inputs.token }}
      run: exec "$LAGGARD_HOME/venv/bin/python" -I -X utf8 -m bot.commands.action fetch-suspects

    - id: confirm
      name: Confirm
      if: steps.measure.outputs.suspects == 'true'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        LAGGARD_HOME: ${{ steps.install.outputs.home }}
        LAGGARD_CONFIG: ${{ inputs.config }}
        LAGGARD_ONLY: ${{ inputs.only }}
        LAGGARD_SHARD: ${{ inputs.shard }}
        LAGGARD_RUNNER: ${{ inputs.runner }}
        LAGGARD_RUNNERS: ${{ inputs.runners }}
        LAGGARD_FAIL_ON_SLOWDOWN: ${{ inputs.fail-on-slowdown }}
      # The workflow, or a runner other than GitHub's, may have exported the token.
      run: |
        unset GITHUB_TOKEN GH_TOKEN GITHUB_ENTERPRISE_TOKEN GH_ENTERPRISE_TOKEN LAGGARD_TOKEN
        unset INPUT_TOKEN ACTIONS_RUNTIME_TOKEN ACTIONS_ID_TOKEN_REQUEST_TOKEN
        exec "$LAGGARD_HOME/venv/bin/python" -I -X utf8 -m bot.commands.action confirm-suspects

    - id: publish
      name: Publish
      # Also when the second round failed, so that the first is not lost.
      if: >-
        !cancelled() && steps.install.outputs.home != '' && (inputs.reports != '' ||
        steps.measure.outputs.report != '' && inputs.shard == '' && inputs.runner == '')
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        LAGGARD_HOME: ${{ steps.install.outputs.home }}
        LAGGARD_FAIL_ON_SLOWDOWN: ${{ inputs.fail-on-slowdown }}
        LAGGARD_ONLY: ${{ inputs.only }}
        LAGGARD_ID: ${{ inputs.id }}
        LAGGARD_CONFIG: ${{ inputs.config }}
        LAGGARD_REPORTS: ${{ inputs.reports }}
        LAGGARD_STATUS: ${{ inputs.status }}
        LAGGARD_COMMENT_AUTHOR: ${{ inputs.comment-author }}
        LAGGARD_TOKEN: ${{ inputs.token }}
      run: exec "$LAGGARD_HOME/venv/bin/python" -I -X utf8 -m bot.commands.action publish
