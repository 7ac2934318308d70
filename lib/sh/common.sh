# shellcheck shell=sh
# What every subcommand needs. bin/claw sets CLAW_PREFIX.
set -eu

LIBEXEC=$CLAW_PREFIX/libexec/claw

CLAW_HOME=${CLAW_HOME:-$HOME/.claw}
case $CLAW_HOME in
/*) ;;
\~ | \~/*) CLAW_HOME=$HOME${CLAW_HOME#\~} ;;
*) CLAW_HOME=$PWD/$CLAW_HOME ;;
esac
export CLAW_HOME

case $PATH in
"$CLAW_PREFIX/bin":*) ;;
*) PATH=$CLAW_PREFIX/bin:$PATH ;;
esac

warn() {
	printf 'claw: %s\n' "$1" >&2
}

# die STATUS MESSAGE
die() {
	warn "$2"
	exit "$1"
}

misuse() {
	name=${0##*/}
	case $name in
	help | claw) die 64 "$1; try 'claw help'" ;;
	*) die 64 "$1; try 'claw help $name'" ;;
	esac
}

no_arguments() {
	[ $# -eq 0 ] || misuse "unexpected argument '$1'"
}

# Before free text, where one word that starts with -- is more likely a mistake than a message.
no_option() {
	case ${1:-} in
	*' '*) ;;
	--[a-z]*) misuse "unknown option $1" ;;
	esac
}

# Makes the home too.
check_settings() {
	setting timezone >/dev/null
}

# Sets $workspace, which must exist: a mistyped name would otherwise make a new one.
find_workspace() {
	workspace=$(lower "$1")
	[ "$workspace" = main ] || [ -d "$CLAW_HOME/workspaces/$workspace" ] ||
		die 64 "there is no workspace '$1'; 'claw workspace list' shows them"
}

need() {
	command -v "$1" >/dev/null || die 69 "this needs $1, which is not installed"
}

setting() {
	"$LIBEXEC/settings" get "$@"
}

# As one word for the shell.
quote() {
	printf "'%s'" "$(printf '%s\n' "$1" | LC_ALL=C sed "s/'/'\\\\''/g")"
}

lower() {
	printf '%s' "$1" | tr '[:upper:]' '[:lower:]'
}

# Sets $script to the file behind a subcommand. A chat command works in a terminal too.
find_command() {
	case $1 in */* | '') return 1 ;; esac
	for script in "$LIBEXEC/subcommands/$1" "$CLAW_HOME/commands/$1" "$LIBEXEC/commands/$1"; do
		[ ! -x "$script" ] || return 0
	done
	return 1
}

# summaries FORMAT FILE...: each name once, with the line that follows the usage in its header.
summaries() {
	FORMAT=$1
	shift
	awk -v format="$FORMAT" '
		FNR == 1 { name = FILENAME; sub(/.*\//, "", name); wanted = !(name in summary) }
		FNR == 1 && wanted { summary[names[++count] = name] = "Your own command" }
		FNR == 2 && !/^# usage:/ { wanted = 0 }
		FNR > 2 && wanted && !/^#  / { summary[name] = substr($0, 3); wanted = 0 }
		END { for (i = 1; i <= count; i++) printf format, names[i], summary[names[i]] }' "$@"
}

# For the commands that only the runner can carry out.
tell_runner() {
	printf '%s' "$1" | "$LIBEXEC/send" --command
}

# The words, or stdin where there are none or one is "-". printf is built in, so ps shows nothing.
text_from() {
	[ $# -gt 0 ] || set -- -
	gap=
	for word; do
		if [ "$word" = - ]; then
			[ -z "$gap" ] || printf '\n\n'
			cat
		else
			printf '%s%s' "$gap" "$word"
		fi
		gap=' '
	done
}

# A socket's path is limited to about 100 bytes, so it is given relative to its directory.
own_tmux() (
	cd "$CLAW_HOME/state" 2>/dev/null || exit 1
	unset TMUX
	exec tmux -f /dev/null -S ./tmux.sock "$@"
)
