# shellcheck shell=bash
# Sourced by .ci/run and the checks: goes to the repository's root, and offers ways to install tools.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
export ORT_DISABLE_TELEMETRY=1 PYTHONDONTWRITEBYTECODE=1
export PATH="$PWD/target/release:$PATH"

# python_tools NAME: installs requirements/NAME.txt in target/NAME-tools, and puts that on the PATH.
python_tools() {
  local tools="$PWD/target/$1-tools"
  [[ -x $tools/bin/pip ]] || python3 -m venv "$tools"
  "$tools/bin/pip" install --quiet --disable-pip-version-check --no-compile --requirement "requirements/$1.txt"
  export PATH="$tools/bin:$PATH"
}

# debian_tool COMMAND PACKAGE...: installs Debian's packages, unless the command is there already.
debian_tool() {
  if command -v "$1" >/dev/null; then return; fi
  if ((EUID != 0)); then
    echo "$1 is missing. On Debian: sudo apt-get install ${*:2}" >&2
    return 1
  fi
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "${@:2}"
}
