#!/bin/sh
# usage: claw help [COMMAND]
# List the commands, or explain one
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"

all_commands() {
	format=$1
	set --
	for file in "$LIBEXEC"/subcommands/* "$CLAW_HOME"/commands/* "$LIBEXEC"/commands/*; do
		[ ! -x "$file" ] || set -- "$@" "$file"
	done
	summaries "$format" "$@" | LC_ALL=C sort
}

# For the shells' completions: the commands, or the literal words and the options of one.
words_after() {
	case $1 in
	'' | help) all_commands '%s%.0s\n' ;;
	*)
		find_command "$1" || return 0
		sed -n -e '/^# shellcheck/q' -e 's|^# usage: /[^ ]*||p' -e 's/^# usage: claw [^ ]*//p' \
			-e 's/^#        claw [^ ]*//p' -e '/^#/!d' -e 's/[[ ]--/@--/g' -e 's/^#[^@]*//' \
			-e 's/@\(--[a-z-]*\)[^@]*/\1 /gp' "$script" |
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
elif find_command "$1"; then
	# A script's header is its help: the usage, a summary line, and then the rest.
	sed -n -e 1d -e '/^# shellcheck/q' -e '/^#/!q' -e 's|^# usage: /|# usage: claw |' \
		-e 's/^# \{0,1\}//p' "$script"
else
	nearest=$(all_commands '%s%.0s\n' | "$LIBEXEC/nearest" "$1")
	misuse "there is no command '$1'${nearest:+ (did you mean $nearest?)}"
fi
