#!/usr/bin/env bash
# Installs the last commit as a user would, from git and from the `cargo package` archive. Each binary then has
# to serve both kinds of image from an empty folder with an empty cache.
#
# It makes two optimised builds, so `make test` leaves it out. They share the dependencies in target/.
set -euo pipefail
cd "$(dirname "$0")/../.."
unset ORT_DYLIB_PATH
work=$(mktemp --directory)
trap 'jobs -p | xargs -r kill; rm -rf "$work"' EXIT

# serves ROOT: tries the binary that is installed there.
serves() {
  mkdir "$1/empty"
  : >"$1/log"
  (cd "$1/empty" && RIDGESMITH_CACHE_DIR="$1/cache" exec "$1/bin/ridgesmith" serve --port 0 2>"$1/log") &
  local server=$! address
  until address=$(grep -o 'http://127[0-9.:]*' "$1/log"); do
    kill -0 "$server" || { cat "$1/log" && return 1; }
    sleep 1
  done
  for kind in fingerprints fingerphotos; do
    curl --fail --silent --show-error --output "$1/$kind.png" "$address/v1/$kind/7"
    grep --quiet --text "Synthetic ${kind%s}" "$1/$kind.png"
  done
  curl --fail --silent --show-error --location --output /dev/null --output /dev/null "$address/" "$address/docs"
  kill "$server" && wait "$server"
  echo "The install from ${1##*/} serves both kinds of image."
}

cargo install --locked --target-dir target --root "$work/git" --git "file://$PWD" --rev "$(git rev-parse HEAD)"
serves "$work/git"

cargo package --locked --no-verify --target-dir "$work"
tar --extract --file "$work"/package/*.crate --directory "$work"
cargo install --locked --target-dir target --root "$work/archive" --path "$work"/ridgesmith-*
serves "$work/archive"
