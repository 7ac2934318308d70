#!/bin/sh
# usage: claw help [COMMAND]
# List the commands, or explain one
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"
# shellcheck source=lib/sh/manifest.sh
. "$CLAW_PREFIX/lib/claw/manifest.sh"

# all_commands FORMAT: for printf, with each name and its summary.
all_commands() {
	"$LIBEXEC/find-command" --for terminal | LC_ALL=C sort | awk -F '\t' -v format="$1" '{ printf format, $1, $2 }'
}

# The comment at the top of $script is its help: the usage, a summary line, and then the rest.
header() {
	sed -e 1d -e '/^# shellcheck/,$d' -e '/^[^#]/,$d' -e '/^$/,$d' \
		-e "s/@CHANNELS@/$(manifest_names channels | tr ' ' '|')/" "$script"
}

# For the shells' completions: the commands, or the literal words and the options of one.
words_after() {
	case $1 in
	'' | help) all_commands '%s%.0s\n' ;;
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
	printf 'usage: claw COMMAND [ARGUMENT...]\n\n'
	all_commands '  %-11s %s\n'
	printf "\n'claw help COMMAND' explains one, and 'man 7 claw' is the tour.\n"
else
	find_command "$1"
	header | sed -e 's|^# usage: /|# usage: claw |' -e 's/^# \{0,1\}//'
fi
