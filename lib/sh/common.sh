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

case ${PATH:=/usr/local/bin:/usr/bin:/bin} in
"$CLAW_PREFIX/bin":*) ;;
*) PATH=$CLAW_PREFIX/bin:$PATH ;;
esac
export PATH

warn() {
	printf 'claw: %s\n' "$1" >&2
}

# die STATUS MESSAGE
die() {
	warn "$2"
	exit "$1"
}

misuse() {
	die 64 "$1; try 'claw help ${0##*/}'"
}

no_arguments() {
	[ $# -eq 0 ] || misuse "unexpected argument '$1'"
}

# For a command that takes free text: a first word such as --file or -x is a mistake, not a message.
no_option() {
	case ${1:-} in
	*' '*) ;;
	--[a-z]* | -[a-zA-Z]*) misuse "unknown option $1" ;;
	esac
}

# Exits 78 if they are invalid. It also makes the home.
check_settings() {
	setting timezone >/dev/null
}

# Other programs of this kind read such a file, so people make one. Prints nothing if there is none.
env_file_advice() {
	[ ! -f "$CLAW_HOME/.env" ] ||
		echo "$CLAW_HOME/.env is not read; save each value with 'claw config set', and a model's key as models.env.NAME"
}

# Sets $workspace, which must exist: a mistyped name would otherwise make a new one.
find_workspace() {
	workspace=$(lower "$1")
	[ "$workspace" = main ] || [ -d "$CLAW_HOME/workspaces/$workspace" ] ||
		die 64 "there is no workspace '$1'; 'claw workspace list' shows them"
}

# workspace_option -w NAME...: likewise.
workspace_option() {
	[ $# -ge 2 ] || die 64 "$1 needs a workspace's name"
	find_workspace "$2"
}

need() {
	command -v "$1" >/dev/null || die 69 "this needs $1, which is not installed"
}

setting() {
	"$LIBEXEC/settings" get "$@"
}

# Prints its argument quoted as one shell word.
quote() {
	printf "'%s'" "$(printf '%s\n' "$1" | LC_ALL=C sed "s/'/'\\\\''/g")"
}

lower() {
	case $1 in
	*[[:upper:]]*) printf '%s' "$1" | tr '[:upper:]' '[:lower:]' ;;
	*) printf '%s' "$1" ;;
	esac
}

# Sets $script to the subcommand's file, or else the chat command's. With neither, it fails with 64.
find_command() {
	script=$LIBEXEC/subcommands/$1
	[ "${1##*/}" = "$1" ] && [ -f "$script" ] || script=$("$LIBEXEC/find-command" -- "$1")
}

# The comment at the top of a command's file is its help: the usage, a summary line, and the rest.
command_header() {
	sed -e 1d -e '/^# shellcheck/,$d' -e '/^[^#]/,$d' -e '/^$/,$d' -e '/^# Group: /d' "$1"
}

# Sends a chat command that only the runner can carry out, and prints the reply.
tell_runner() {
	printf '%s' "$1" | "$LIBEXEC/send" --command ${CLAW_WORKSPACE:+-w "$CLAW_WORKSPACE"}
}

# Prints the words, with stdin in place of "-" or of none. printf is built in, so ps shows nothing.
text_from() {
	[ $# -gt 0 ] || set -- -
	gap='' unread=true
	for word; do
		if [ "$word" = - ]; then
			[ -z "$gap" ] || printf '\n\n'
			cat
			unread=false
		else
			printf '%s%s' "$gap" "$word"
		fi
		gap=' '
	done
	if $unread && [ -t 2 ] && { [ -p /dev/stdin ] || [ -f /dev/stdin ]; }; then
		warn "stdin was not read; a '-' among the words sends it"
	fi
}

# Runs tmux on claw's own socket. Its path is relative, as a socket's is limited to about 100 bytes.
own_tmux() (
	cd "$CLAW_HOME/state" 2>/dev/null || exit 1
	unset TMUX
	exec tmux -f /dev/null -S ./tmux.sock "$@"
)
