#!/bin/sh
# usage: claw help [COMMAND]
# List the commands, or explain one
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"
# shellcheck source=lib/sh/manifest.sh
. "$CLAW_PREFIX/lib/claw/manifest.sh"

all_commands() {
	format=$1
	set --
	for file in "$LIBEXEC"/subcommands/* "$CLAW_HOME"/commands/* "$LIBEXEC"/commands/*; do
		[ ! -x "$file" ] || set -- "$@" "$file"
	done
	summaries "$format" "$@" | LC_ALL=C sort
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
		find_command "$1" || return 0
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
elif find_command "$1"; then
	header | sed -e 's|^# usage: /|# usage: claw |' -e 's/^# \{0,1\}//'
else
	nearest=$(all_commands '%s%.0s\n' | "$LIBEXEC/nearest" "$1")
	misuse "there is no command '$1'${nearest:+ (did you mean $nearest?)}"
fi
