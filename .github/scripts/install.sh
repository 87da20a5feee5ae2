#!/usr/bin/env bash
# Installs the action in a private environment under RUNNER_TEMP.
set -euo pipefail

fail() {
  echo "::error title=Laggard::$1"
  echo "Laggard could not be installed. $1" >>"$GITHUB_STEP_SUMMARY"
  exit "$2"
}

[[ "$RUNNER_OS" != Windows ]] || fail "Laggard needs a Linux runner." 2
"$LAGGARD_PYTHON" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
  fail "Laggard needs Python 3.11 or newer. Name one with the input python." 2

home=$(mktemp -d "$RUNNER_TEMP/laggard.XXXXXX")
python="$home/venv/bin/python"
"$LAGGARD_PYTHON" -I -m venv "$home/venv" ||
  fail "This Python cannot make a virtual environment. On Debian and Ubuntu, install python3-venv." 3

options=(--quiet --disable-pip-version-check --no-compile --no-deps --only-binary :all:)
[[ -z "$LAGGARD_WHEELS" ]] || options+=(--no-index --find-links "$LAGGARD_WHEELS")
# The job's own pip settings may name an index, but must not move or constrain this install.
env -u PIP_CONSTRAINT -u PIP_TARGET -u PIP_PREFIX -u PIP_USER \
  "$python" -I -m pip install "${options[@]}" --requirement "$GITHUB_ACTION_PATH/config/requirements.txt" ||
  fail "pip failed. On a runner with no internet, set the input wheels." 3

# Copied, since building a wheel would need more packages.
cp -R "$GITHUB_ACTION_PATH/bot" "$("$python" -I -c 'import sysconfig; print(sysconfig.get_path("purelib"))')"
echo "home=$home" >>"$GITHUB_OUTPUT"
