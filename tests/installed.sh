#!/bin/sh
# Installs stylecode as a user would, and runs it from an empty folder.
set -eu
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

use() {
  "${PYTHON:-python3}" -m venv "$1"
  "$1/bin/pip" install --quiet "$2"
  mkdir "$1/empty"
  (
    cd "$1/empty"
    PATH="$work/$1/bin:$PATH"
    stylecode --version
    stylecode ceiling 0.73 | grep -q 84.4
    stylecode table table4 | grep -q 69.6
    stylecode table table6 | grep -q 56.2
    stylecode table example | grep -q "System X"
    stylecode table example -o example.xlsx
    python -m zipfile -l example.xlsx | grep -q sheet2.xml
    stylecode verify claims >/dev/null
    stylecode init >/dev/null
    cd data/example
    stylecode score team_a.csv system_x.jsonl --second team_b.csv | grep -q 86.8
    stylecode report team_a.csv system_y.csv --second team_b.csv --audit audit.csv -o report.html
    grep -q "Where the points went" report.html
    stylecode profile ../../configs/profile.yaml --format block | grep -q .
    python -c "import importlib.resources as r; assert (r.files('stylecode') / 'py.typed').is_file()"
  )
  echo "Installed from $1: works."
}

"${PYTHON:-python3}" -m venv builder
builder/bin/pip wheel --quiet --no-deps --wheel-dir dist "$checkout"
use wheel "$(echo "$work"/dist/stylecode-*.whl)"
use git "git+file://$checkout"
