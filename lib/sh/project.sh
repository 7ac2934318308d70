# shellcheck shell=sh
# What the commands of a Git project share. projects.md describes them.
#
# The host runs Git only at the desk (desk.sh). All that touches the agent's files goes through
# `snapshots`, which runs in a sandbox. Locks are taken in this order: the workspace's (descriptor
# 8), that of $review (9), and the desk's (7).
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"

SHARED=$CLAW_PREFIX/share/claw/snapshots
CONFLICTS_SHOWN=10

# Sets $workspace, $state, $review, $desk and $mode.
read_project() {
	workspace=$1 state=$CLAW_HOME/state/workspaces/$1
	review=$state/review
	[ -f "$state/project.json" ] ||
		die 64 "the workspace $1 is no project; /workspace chooses one, and so does -w NAME in a shell"
	fields=$("$LIBEXEC/project-info" "$1")
	mode=${fields%% *} desk=${fields#* }
}

open_project() {
	read_project "${CLAW_WORKSPACE:-main}"
	[ -d "$review" ] || die 65 "claw keeps no snapshots of $desk, as it was no Git repository when it was added"
}

lock_review() {
	exec 9<"$review"
	"$LIBEXEC/lock" <&9
}

# Keeps turns out. The step after a turn holds the lock for a moment, and is worth waiting for.
lock_workspace() {
	exec 8>>"$state/lock"
	tries=0
	until "$LIBEXEC/lock" --try <&8; do
		if [ -e "$state/terminal" ] && ! "$LIBEXEC/lock" --try <"$state/terminal"; then
			refuse 'Nothing was done, as this workspace is open in a terminal.' 'Take over' '/resume --take-over'
		elif [ -e "$state/turn.json" ] || [ $((tries += 1)) -gt 200 ]; then
			die 75 'the agent is still at work; try again when it has finished, or after /abort'
		fi
		sleep 0.1
	done
	lock_review
}

snapshots() {
	claw-sandbox -w "$workspace" --git -- /bin/sh "$SHARED/snapshots" "$review/snapshots" "$mode" "$@"
}

# Sets $work, $start and $base to snapshots (see `snapshots`), and $start_head.
read_ids() {
	ids=$(snapshots ids </dev/null)
	case $ids in *[!0-9a-f\ ]*) die 70 'the snapshots are damaged' ;; esac
	# shellcheck disable=SC2034 # for the caller
	read -r work start base start_head <<-END
		$ids
	END
	id=$(printf %.12s "$work")
}

# The agent reads this with the next message.
tell_agent() {
	grep -qsFx -- "$1" "$state/notes" || printf '%s\n' "$1" >>"$state/notes"
}

# summary FILTER: runs a filter of summary.jq's on stdin.
summary() {
	# shellcheck source=lib/sh/manifest.sh
	. "$CLAW_PREFIX/lib/claw/manifest.sh"
	watched=$(
		for driver in $(manifest_names drivers); do manifest drivers "$driver" project_settings; done |
			tr -s ' ' '\n' | cut -d / -f 1
		cat "$review/hooks-path" 2>/dev/null || true
	)
	jq -nrR -L "$SHARED" --arg mode "$mode" --arg watched "$watched" "include \"summary\"; $1"
}

# Prints the paths in a file as a short list for a message.
listed() {
	summary "[inputs] | names($CONFLICTS_SHOWN)" <"$1"
}

# reply TEXT [LABEL COMMAND]...: with buttons, or in a shell the commands to type.
reply() {
	jq -nr --arg chat "${CLAW_CHANNEL:-}" --arg workspace "$workspace" '$ARGS.positional as $words |
		{message: $words[0], buttons: [range(1; $words | length; 2) | {"label": $words[.], data: $words[. + 1]}]} |
		if $chat != "" then tojson
		else .message, (.buttons[] | "  \(.label): claw -w \($workspace) \(.data[1:])") end' --args -- "$@"
}

# The same, when nothing was done. A chat shows no error beside it.
refuse() {
	reply "$@"
	[ -n "${CLAW_CHANNEL:-}" ] || exit 1
	exit 0
}

# read_words WORDS [ID] [WORD] [OPERAND]: sets $shown to a button's id, $word and $operand.
# shellcheck disable=SC2034 # for the caller
read_words() {
	known=$1 shown='' word=''
	shift
	case ${1:-} in *[!0-9a-f]*) ;; ????????????) shown=$1 && shift ;; esac
	for choice in $known; do
		[ "$(lower "${1:-}")" != "$choice" ] || { word=$choice && shift && break; }
	done
	operand=${1:-}
	[ $# -le 1 ] || no_arguments "$2"
}

# A button acts only on the work that its line showed.
require_shown() {
	[ -n "$shown" ] && [ "$shown" != "$id" ] || return 0
	text=$(snapshots describe "$work" </dev/null | summary 'table | amount("all"; 5), warnings')
	refuse "The work has changed since that message, so nothing was done. It is now: ${text:-nothing}" \
		Diff /diff "$1" "/${0##*/} $id"
}

# summarize_step MOST: sets $id, $files and $remark from what undo, redo or preview printed.
# shellcheck disable=SC2034 # for the caller
summarize_step() {
	id=$(sed -n 's/^id.\([0-9a-f]\{12\}\).*/\1/p' "$review/report")
	files=$(summary "table | amount(\"turn\"; $1)" <"$review/report")
	remark=$(summary 'table | ((rows("uncommitted")[] | " The changes are uncommitted, as HEAD has moved since.") //
		(rows("commits-stay")[] | " The commits stay, as HEAD has moved since.")),
		(beyond | " That turn also changed \(.), which /undo does not cover.")' <"$review/report")
}
