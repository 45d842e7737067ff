#!/bin/sh
# Delegates one task in a CI job, and leaves the run's bundle in a folder to upload, whatever the verdict.
# It needs jq. The job fails unless the patch is verified.
#
#   delegate.sh ARTIFACT_DIR [locum run's flags] TASK
set -eu
artifact=$1
shift

# Exit code 1 is a run that ended badly, whose bundle is still wanted. Bad usage gives no result at all.
result=$(locum run --json "$@") || [ -n "$result" ]
field() { printf '%s' "$result" | jq -r "$1"; }

mkdir -p "$artifact"
cp -R "$(field .bundle)/." "$artifact"
locum show "$(field .id)"
[ "$(field '.status == "patch_ready" and .verified')" = true ]
