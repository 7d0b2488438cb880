#!/usr/bin/env bash
# Shows the trace of a retried delivery as a real Jaeger returns it, and runs every
# panel's and alert's query against a real Prometheus that scrapes Hookline.
#
# It needs Go, PostgreSQL and Prometheus, and no Docker; everything listens on loopback.
# JAEGER_BINARY may name a Jaeger 2. Otherwise one is built, once, which takes a while.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

# Jaeger 2.12.0, as in docker-compose.yml, under the number of its Go module.
readonly jaeger_module=github.com/jaegertracing/jaeger jaeger_version=v1.75.0

if [[ -z ${JAEGER_BINARY:-} ]]; then
	JAEGER_BINARY=${XDG_CACHE_HOME:-$HOME/.cache}/hookline/jaeger-$jaeger_version
	if [[ ! -x $JAEGER_BINARY ]]; then
		echo "Building Jaeger into $JAEGER_BINARY"
		# Its go.mod has a replace directive, so go install refuses it: build inside its source.
		go -C / mod download "$jaeger_module@$jaeger_version"
		go -C "$(go env GOMODCACHE)/$jaeger_module@$jaeger_version" build -o "$JAEGER_BINARY" ./cmd/jaeger
	fi
fi

# With CI set, a missing program fails its test instead of skipping it.
CI=true JAEGER_BINARY=$JAEGER_BINARY go test -tags=jaeger -count=1 -v .
