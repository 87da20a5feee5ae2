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
    description: Python 3.11 or newer, for Laggard's private environment.
    default: python3
  wheels:
    description: A folder of wheels to install from, on a runner with no internet.
    default: ""
  working-directory:
    description: Where the repository is checked out.
    default: "."

outputs:
  verdict:
    description: The worst verdict, or skipped.
    value: ${{ steps.confirm.outputs.verdict || steps.fetch-suspects.outputs.verdict || steps.measure.outputs.verdict || steps.fetch.outputs.verdict }}
  slower:
    description: How many cases are confirmed slower.
    value: ${{ steps.confirm.outputs.slower || steps.measure.outputs.slower }}
  report:
    description: The path of the JSON report, with the raw samples.
    value: ${{ steps.measure.outputs.report }}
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
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        LAGGARD_HOME: ${{ steps.install.outputs.home }}
        LAGGARD_CONFIG: ${{ inputs.config }}
        LAGGARD_ONLY: ${{ inputs.only }}
        LAGGARD_FAIL_ON_SLOWDOWN: ${{ inputs.fail-on-slowdown }}
        LAGGARD_TOKEN: ${{ inputs.token }}
      run: exec "$LAGGARD_HOME/venv/bin/python" -I -X utf8 -m bot.action fetch

    - id: measure
      name: Measure
      if: steps.fetch.outputs.verdict == ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        LAGGARD_HOME: ${{ steps.install.outputs.home }}
        LAGGARD_CONFIG: ${{ inputs.config }}
        LAGGARD_ONLY: ${{ inputs.only }}
        LAGGARD_FAIL_ON_SLOWDOWN: ${{ inputs.fail-on-slowdown }}
      # The workflow, or a runner other than GitHub's, may have exported the token.
      run: |
        unset GITHUB_TOKEN GH_TOKEN INPUT_TOKEN
        exec "$LAGGARD_HOME/venv/bin/python" -I -X utf8 -m bot.action measure

    - id: fetch-suspects
      name: Fetch suspect commits
      if: steps.measure.outputs.suspects == 'true'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        LAGGARD_HOME: ${{ steps.install.outputs.home }}
        LAGGARD_CONFIG: ${{ inputs.config }}
        LAGGARD_ONLY: ${{ inputs.only }}
        LAGGARD_FAIL_ON_SLOWDOWN: ${{ inputs.fail-on-slowdown }}
        LAGGARD_TOKEN: ${{ inputs.token }}
      run: exec "$LAGGARD_HOME/venv/bin/python" -I -X utf8 -m bot.action fetch-suspects

    - id: confirm
      name: Confirm
      if: steps.measure.outputs.suspects == 'true'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        LAGGARD_HOME: ${{ steps.install.outputs.home }}
        LAGGARD_CONFIG: ${{ inputs.config }}
        LAGGARD_ONLY: ${{ inputs.only }}
        LAGGARD_FAIL_ON_SLOWDOWN: ${{ inputs.fail-on-slowdown }}
      # The workflow, or a runner other than GitHub's, may have exported the token.
      run: |
        unset GITHUB_TOKEN GH_TOKEN INPUT_TOKEN
        exec "$LAGGARD_HOME/venv/bin/python" -I -X utf8 -m bot.action confirm

    - id: publish
      name: Publish
      if: ${{ !cancelled() && steps.measure.outputs.report != '' }}
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        LAGGARD_HOME: ${{ steps.install.outputs.home }}
        LAGGARD_FAIL_ON_SLOWDOWN: ${{ inputs.fail-on-slowdown }}
        LAGGARD_ONLY: ${{ inputs.only }}
        LAGGARD_ID: ${{ inputs.id }}
        LAGGARD_AUTHOR: ${{ inputs.comment-author }}
        LAGGARD_TOKEN: ${{ inputs.token }}
      run: exec "$LAGGARD_HOME/venv/bin/python" -I -X utf8 -m bot.action publish
