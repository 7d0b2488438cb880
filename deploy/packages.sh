#!/usr/bin/env bash
# deploy/packages.sh build    has GoReleaser make the archives and the .deb files in dist/packages.
# deploy/packages.sh check    installs, upgrades and removes that .deb, as root on a spare Debian, and tries go install.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
readonly goreleaser=github.com/goreleaser/goreleaser/v2@v2.17.0 dist=$PWD/dist/packages settings=/etc/hookline.env

fail() {
	echo "FAILED: $*" >&2
	exit 1
}

# expect WHAT WANTED GOT
expect() {
	[[ $3 == "$2" ]] || fail "$1: wanted '$2', got '$3'"
	echo "ok: $1"
}

# commit_version prints what Go itself would stamp, without the v: the commit's tag, or else its pseudo-version.
commit_version() {
	local tag base=0.0.0- describe=(git describe --tags --match 'v[0-9]*.*.*')
	if tag=$("${describe[@]}" --exact-match 2>/dev/null); then
		printf %s "${tag#v}"
	else
		if tag=$("${describe[@]}" --abbrev=0 2>/dev/null); then
			tag=${tag#v}
			if [[ $tag == *-* ]]; then base=$tag.0.; else base=${tag%.*}.$((${tag##*.} + 1))-0.; fi
		fi
		printf %s "$base$(TZ=UTC git log -1 --abbrev=12 --date=format-local:%Y%m%d%H%M%S --format=%cd-%h)"
	fi
	[[ -z $(git status --porcelain) ]] || printf +dirty
}

build() {
	PACKAGE_VERSION=$(commit_version)
	export PACKAGE_VERSION
	if command -v goreleaser >/dev/null; then
		goreleaser release --snapshot --clean "$@"
	else
		go run "$goreleaser" release --snapshot --clean "$@"
	fi
}

# try_dev BINARY [USER] runs the demo in an empty folder, and stops it.
try_dev() {
	local home pid delivered=no
	home=$(mktemp -d -p "$scratch")
	chmod 755 "$home"
	chown "${2:-root}" "$home"
	env -i -C "$home" PATH=/usr/bin:/bin HOME="$home" HOOKLINE_LISTEN=127.0.0.1:0 \
		setpriv --reuid "${2:-root}" --regid "${2:-root}" --clear-groups "$1" dev >"$home.log" 2>&1 &
	pid=$!
	for _ in {1..240}; do
		grep -qs 'demo webhook was delivered' "$home.log" && delivered=yes && break
		kill -0 "$pid" || break
		sleep 0.5
	done
	kill "$pid" || true
	wait "$pid" || fail "$1 dev exited with $?: $(cat "$home.log")"
	[[ $delivered == yes ]] || fail "$1 dev delivered nothing: $(cat "$home.log")"
	echo "ok: $1 dev"
}

check_archives() {
	local target binary
	(cd "$dist" && sha256sum --quiet --check ./*checksums.txt)
	for target in {linux,darwin}_{amd64,arm64}; do
		tar -xf "$dist/hookline_${version#v}_$target.tar.gz" -C "$scratch"
		binary=$scratch/hookline_${version#v}_$target/hookline
		expect "the platform of $target" "$target" "$(go version -m "$binary" | awk -F '[=\t]' '{ v[$3] = $4 } END { print v["GOOS"] "_" v["GOARCH"] }')"
		grep -qaF "$version" "$binary" || fail "$target lacks its version"
	done
	expect "the archive's version" "hookline $version" "$("$scratch/hookline_${version#v}_linux_$arch/hookline" version)"
}

check_deb() {
	local deb=$dist/hookline_${version#v}_$arch.deb mine
	dpkg --install "$deb"
	expect "the package's version" "hookline $version" "$(/usr/bin/hookline version)"
	expect "the settings' mode" "600 root" "$(stat -c '%a %U' "$settings")"
	expect "the unit's faults" "" "$(systemd-analyze verify /usr/lib/systemd/system/hookline.service 2>&1 | grep hookline)"
	try_dev /usr/bin/hookline hookline

	echo "HOOKLINE_ENCRYPTION_KEY=$(openssl rand -base64 32)" >>"$settings"
	mine=$(sha256sum "$settings")
	dpkg-deb --raw-extract "$deb" "$scratch/next"
	sed -i 's/^Version: .*/&.1/' "$scratch/next/DEBIAN/control"
	echo '#HOOKLINE_NEW=' >>"$scratch/next/usr/share/hookline/hookline.env"
	dpkg-deb -Znone --build "$scratch/next" "$scratch/next.deb"
	dpkg --install "$scratch/next.deb" </dev/null
	expect "the settings after an upgrade" "$mine" "$(sha256sum "$settings")"
	dpkg --remove hookline
	[[ ! -e /usr/bin/hookline ]] || fail "the binary outlives its package"
	expect "the settings after a removal" "$mine" "$(sha256sum "$settings")"
	dpkg --purge hookline
	expect "the settings after a purge" "$mine" "$(sha256sum "$settings")"

	rm "$settings"
	dpkg --install "$deb"
	dpkg --purge hookline
	[[ ! -e $settings ]] || fail "a purge leaves settings that were never made"
}

check_go_install() {
	git clone --quiet . "$scratch/clone"
	GOBIN=$scratch/bin go -C "$scratch/clone" install -buildvcs=true ./cmd/hookline
	rm -rf "$scratch/clone"
	expect "the version after go install" "hookline ${version%+dirty}" "$("$scratch/bin/hookline" version)"
	try_dev "$scratch/bin/hookline"
}

clear_away() {
	dpkg --purge hookline 2>/dev/null
	! getent passwd hookline >/dev/null || userdel hookline
	rm -rf "$settings" "$scratch"
}

check() {
	((EUID == 0)) || fail "installing a package takes root"
	if [[ -e $settings || -e /var/lib/hookline || -e /usr/bin/hookline ]] || getent passwd hookline; then
		fail "this machine has a Hookline, which the check would remove"
	fi
	version=v$(jq -r .version "$dist/metadata.json") arch=$(dpkg --print-architecture) scratch=$(mktemp -d)
	chmod 755 "$scratch"
	trap clear_away EXIT
	check_archives
	check_deb
	check_go_install
	echo "All packages of $version passed."
}

case ${1:-} in
build | check) "$@" ;;
*) fail "give build or check" ;;
esac
