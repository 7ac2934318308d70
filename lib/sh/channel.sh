# shellcheck shell=sh
# How a subcommand reaches what is particular to a platform.
#
# A platform's hooks.sh may define any of these, and use the functions of common.sh in them:
#   hook_receiver               prints the program that `claw run` starts, if not the manifest's
#   hook_setup                  runs in `claw setup`, before the tokens are asked for
#   hook_token_accepted DETAIL  runs in `claw setup`, with the second line from the platform's probe
#   hook_doctor DETAIL          likewise in `claw doctor`; it reports a fault with `bad WHAT FIX`
#   hook_started                runs after `claw start`, on a terminal only
#   hook_login, hook_reset      serve `claw channels login` and `claw channels reset`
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

# A hook may show a secret, such as a QR code, so they run only on a terminal. One may also exec.
run_started_hooks() (
	[ -t 1 ] || exit 0
	for name in $(setting channels.enabled); do
		use_channel "$name"
		hook_started
	done
)

# The settings of $channel that hold the tokens which setup asks for.
token_keys() {
	manifest channels "$channel" token | awk '{ print $1 }'
}
