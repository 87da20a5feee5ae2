#!/usr/bin/env bash
# Checks what install.py needs before it can even be parsed.
set -euo pipefail

fail() {
  echo "::error title=Laggard::$1"
  echo "Laggard could not be installed. $1" >>"$GITHUB_STEP_SUMMARY"
  exit "$2"
}

[[ "$RUNNER_OS" != Windows ]] || fail "Laggard needs a Linux runner." 2

# The pinned ONNX Runtime has no build for a later Python.
version=$(<"$GITHUB_ACTION_PATH/.python-version")
cached=("${RUNNER_TOOL_CACHE:-}"/Python/"$version".*/*/bin/python3)
for python in "${LAGGARD_PYTHON:-python3}" "python$version" "${cached[@]}" ""; do
  [[ -n "$python" ]] ||
    fail "Laggard needs Python $version. Install it, or name it with the input python." 2
  [[ "$("$python" -V 2>/dev/null)" != "Python $version."* ]] || break
done
echo "Laggard runs on $python."

home=$(mktemp -d "$RUNNER_TEMP/laggard.XXXXXX")
"$python" -I -S "$GITHUB_ACTION_PATH/.github/scripts/install.py" "$home/venv" ||
  fail "The log has the cause. Debian and Ubuntu need python3-venv, and a runner with no internet needs the input wheels." 3
echo "home=$home" >>"$GITHUB_OUTPUT"
