#!/bin/sh
# usage: claw help [COMMAND]
# List the commands, or explain one
# Group: Setup
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"
# shellcheck source=lib/sh/manifest.sh
. "$CLAW_PREFIX/lib/claw/manifest.sh"

header() {
	command_header "$script" | sed "s/@CHANNELS@/$(manifest_names channels | tr ' ' '|')/"
}

# For the shells' completions: the commands, or the literal words and the options of one.
words_after() {
	case $1 in
	'' | help) "$LIBEXEC/find-command" --for terminal | cut -f 2 ;;
	*)
		find_command "$1" 2>/dev/null || return 0
		header | sed -n -e 's|^# usage: /[^ ]*||p' -e 's/^# usage: claw [^ ]*//p' \
			-e 's/^#        claw [^ ]*//p' -e 's/[[ ]--/@--/g' -e 's/^#[^@]*//' \
			-e 's/@\(--[a-z-]*\)[^@]*/\1 /gp' |
			tr -s '][|= ' '\n' | grep -E '^(--)?[a-z][a-z-]*$' | sort -u
		;;
	esac
}

if [ "${1:-}" = --words ]; then
	words_after "${2:-}"
elif [ $# -eq 0 ]; then
	printf 'usage: claw COMMAND [ARGUMENT...]\n'
	"$LIBEXEC/find-command" --for terminal |
		awk -F '\t' '$1 != group { print "\n" (group = $1) } { printf "  %-11s %s\n", $2, $3 }'
	printf "\n'claw help COMMAND' explains one, and 'man 7 claw' is the tour.\n"
else
	find_command "$1"
	header | sed -e 's|^# usage: /|# usage: claw |' -e 's/^# \{0,1\}//'
fi
