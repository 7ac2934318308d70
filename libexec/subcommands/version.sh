#!/bin/sh
# usage: claw version
# Print the version
# Group: Setup
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"

version=$(claw-queue --version)
echo "claw ${version#* }"
