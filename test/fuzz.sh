#!/usr/bin/env bash
# Runs each fuzz target for the given time, or for 10s. Go saves an input that fails in its package's testdata.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

status=0
for target in $(grep -rEo --include='*_test.go' '^func Fuzz\w+' . | sed 's/func //'); do
	echo "==> $target"
	# Shrinking each new input, for up to a minute by default, would take most of the time.
	go test "$(dirname "${target%:*}")" -run '^$' -fuzz "^${target#*:}\$" -fuzztime "${1:-10s}" -fuzzminimizetime 20x || status=1
done
exit "$status"
