#!/bin/sh
# usage: claw status [--json]
# Show what runs, how each channel fares and what is queued
# Group: Service
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"

case $* in
'' | --json) exec "$LIBEXEC/status" "$@" ;;
*) misuse "unexpected argument '$1'" ;;
esac
