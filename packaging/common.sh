# shellcheck shell=sh
# Shared by the scripts that pack one binary. Each is called as: SCRIPT BINARY OS/ARCH VERSION FOLDER
# VERSION is a semantic version without the v, and the package is written into FOLDER.
# shellcheck disable=SC2034
{
	[ $# = 4 ] || {
		echo "usage: $0 BINARY OS/ARCH VERSION FOLDER" >&2
		exit 2
	}
	binary=$1
	os=${2%/*}
	arch=${2#*/}
	version=$3
	out=$4
	checkout=$(cd "$(dirname "$0")/../.." && pwd)
}

umask 022
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
chmod 755 "$stage"
mkdir -p "$out"

# put MODE FROM TO copies a file into the stage.
put() {
	mkdir -p "$(dirname "$stage/$3")"
	cp "$2" "$stage/$3"
	chmod "$1" "$stage/$3"
}

# archive FILE NAME packs a folder of the stage. Root owns its files, and macOS's tar adds no ._ files.
archive() {
	case $(tar --version) in
	*GNU*) tar --numeric-owner --owner=0 --group=0 -czf "$1" -C "$stage" "$2" ;;
	*) COPYFILE_DISABLE=1 tar --numeric-owner --uid 0 --gid 0 -czf "$1" -C "$stage" "$2" ;;
	esac
}
