#!/usr/bin/env bash
# Checks what install.py needs before it can even be parsed.
set -euo pipefail

fail() {
  echo "::error title=Laggard::$1"
  echo "Laggard could not be installed. $1" >>"$GITHUB_STEP_SUMMARY"
  exit "$2"
}

[[ "$RUNNER_OS" != Windows ]] || fail "Laggard needs a Linux runner." 2
"$LAGGARD_PYTHON" -I -S -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
  fail "Laggard needs Python 3.11 or newer. Name one with the input python." 2

home=$(mktemp -d "$RUNNER_TEMP/laggard.XXXXXX")
"$LAGGARD_PYTHON" -I -S "$GITHUB_ACTION_PATH/.github/scripts/install.py" "$home/venv" ||
  fail "The log has the cause. Debian and Ubuntu need python3-venv, and a runner with no internet needs the input wheels." 3
echo "home=$home" >>"$GITHUB_OUTPUT"
