#!/bin/sh
# usage: claw config get KEY
#        claw config set KEY [VALUE]
#        claw config unset KEY
# Show or change one setting
# Group: Setup
#
# A change is checked first, and a running claw follows it, but a new channel needs `claw restart`.
# Give a token on stdin, not as VALUE, which ps would show. VALUE is text, a list with commas, or
# JSON. claw-settings(5) has the keys.
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"
# shellcheck source=lib/sh/dialogue.sh
. "$CLAW_PREFIX/lib/claw/dialogue.sh"
# shellcheck source=lib/sh/setup-agent.sh
. "$CLAW_PREFIX/lib/claw/setup-agent.sh"

check_model() {
	"$LIBEXEC/check-model" "$@" || exit 78
}

case ${1:-}:$# in
get:2 | unset:2) ;;
set:3)
	provider=$(lower "$2" | cut -d . -f 2) names=$(printf '%s' "$3" | tr '\133\135",' ' ')
	case $(lower "$2") in
	models.env.* | models.guest_env.*) ;;
	models.*.presets.*) check_model "$provider" "${3%% *}" ;;
	models.*.model) check_model "$provider" "$3" ;;
	models.fallback)
		for agent in $names; do
			case $agent in *:*) check_model "$(lower "${agent%%:*}")" "${agent#*:}" ;; esac
		done
		;;
	models.*.mcp_servers)
		servers=$(claw-sandbox -p "$provider" --mcp-servers | paste -s -d ' ' -)
		all_known "$names" || exit 78
		[ "$3" != none ] || set -- unset "$2"
		;;
	esac
	;;
set:2)
	if [ -t 0 ]; then
		ask_secret "Value for $2"
		printf '%s' "$reply" | "$LIBEXEC/settings" "$@"
		exit
	fi
	;;
*) misuse 'say get, set or unset, and a key' ;;
esac
exec "$LIBEXEC/settings" "$@"
