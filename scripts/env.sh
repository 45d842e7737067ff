# Shared by the scripts beside it, which source it from the root of the checkout.

# The cache holds fetched tools. e2e/rig follows the same rule. Root's is outside
# its home, which the unprivileged test user cannot enter.
if [ -n "${LOCUM_TEST_CACHE:-}" ]; then
	cache=$LOCUM_TEST_CACHE
elif [ "$(id -u)" = 0 ]; then
	cache=/var/cache/locum-test
else
	cache=${XDG_CACHE_HOME:-$HOME/.cache}/locum-test
fi
umask 022
mkdir -p "$cache/bin"
PATH=$cache/bin:$PATH

have() { command -v "$1" >/dev/null 2>&1; }

# refresh NAME COMMAND FILE... runs the command, unless it has succeeded since the files last changed.
refresh() {
	stamp=$cache/$1.stamp action=$2
	shift 2
	sum=$(cat "$@" | cksum)
	[ "$(cat "$stamp" 2>/dev/null)" != "$sum" ] || return 0
	rm -f "$stamp"
	"$action" && echo "$sum" >"$stamp"
}

build_linter() {
	echo "Building golangci-lint, which takes a few minutes once" >&2
	go -C tools/lint build -o "$cache/bin/golangci-lint" github.com/golangci/golangci-lint/v2/cmd/golangci-lint
}

need_linter() { refresh linter build_linter tools/lint/go.mod; }
