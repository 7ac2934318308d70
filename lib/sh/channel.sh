# shellcheck shell=sh
# How a subcommand reaches what is particular to a platform. own-channel.md explains the hooks.
# shellcheck source=lib/sh/manifest.sh
. "$CLAW_PREFIX/lib/claw/manifest.sh"

# Sets $channel, and defines its hooks: these defaults, and then those in its hooks.sh.
# shellcheck disable=SC2317 # the subcommands call the hooks
use_channel() {
	has_manifest channels "$1" || misuse "there is no channel '$1'"
	channel=$1
	hook_receiver() { manifest channels "$channel" receiver; }
	hook_setup() { :; }
	hook_token_accepted() { :; }
	hook_doctor() { :; }
	hook_started() { :; }
	hook_login() { misuse "$channel has no login; its token is in the settings"; }
	hook_reset() { echo "$channel has no link to forget."; }
	# shellcheck source=/dev/null
	[ ! -f "$LIBEXEC/channels/$1/hooks.sh" ] || . "$LIBEXEC/channels/$1/hooks.sh"
}

# The settings of $channel that hold the tokens which setup asks for.
token_keys() {
	manifest channels "$channel" token | awk '{ print $1 }'
}
