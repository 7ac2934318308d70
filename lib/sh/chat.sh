# shellcheck shell=sh
# For a chat command that says more than its one reply.
# shellcheck source=lib/sh/manifest.sh
. "$CLAW_PREFIX/lib/claw/manifest.sh"

# post TEXT <RECORD: sends it at once to the record's chat, if that is on a platform.
post() {
	has_manifest channels "${CLAW_CHANNEL:-}" || return 0
	jq -c --arg message "$1" '{channel, chatId, threadId, $message} | del(.[] | nulls)' | claw-send >/dev/null
}
