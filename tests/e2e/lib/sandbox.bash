# Running things in each runtime, and seeing what is left of them.
# shellcheck disable=SC2016,SC2034,SC2154 # lines for the shell inside; variables shared with bats

use_runtime() {
	configure --arg runtime "$1" '.sandbox.runtime = $runtime'
	WORKSPACE=$CLAW_HOME/workspaces/main PRIVATE=$CLAW_HOME/state/workspaces/main/home
}

use_bwrap() {
	bwrap --unshare-user --ro-bind / / true 2>/dev/null || skip 'bubblewrap does not work here'
	use_runtime bwrap
}

inside() {
	claw-sandbox sh -c "$@"
}

# script PATH LINE...
script() {
	mkdir -p "${1%/*}"
	printf '%s\n' "${@:2}" >"$1"
	chmod +x "$1"
}

# Keeps a sandbox running as ${PID[stay]}, for `tell LINE` to run lines in.
stay() {
	mkfifo lines
	exec 7<>lines
	spawn stay lines stay.out claw-sandbox sh
	tell true
}

tell() {
	echo "$1; echo done $((++TOLD))" >&7
	eventually grep -qx "done $TOLD" stay.out
}

# Starts a sandbox, as ${PID[stubborn]}, with a child that ignores TERM in a session of its own.
# $STUBBORN is in the arguments of that child alone.
start_stubborn() {
	STUBBORN="sleep 9$$$RANDOM"
	spawn stubborn /dev/null /dev/null claw-sandbox sh -c \
		'trap "" TERM; setsid sleep "$1" & trap ": >warned" TERM; touch ready; wait; wait' \
		sh "${STUBBORN#* }"
	eventually test -e "$WORKSPACE/ready"
	eventually pgrep -fx "$STUBBORN"
}

# The three ways in which a sandbox ends.
ends_all_inside() {
	start_stubborn
	kill "${PID[stubborn]}"
	wait "${PID[stubborn]}" || true
	not pgrep -fx "$STUBBORN"
	rm "$WORKSPACE/warned" "$WORKSPACE/ready"

	start_stubborn
	kill -KILL "${PID[stubborn]}"
	eventually not pgrep -fx "$STUBBORN"

	inside "setsid $STUBBORN >/dev/null 2>&1 &"
	not pgrep -fx "$STUBBORN"
}

passes_streams_and_status() {
	run -3 --separate-stderr inside 'cat; echo "$PWD $HOME $1" >&2; exit 3' sh 'a $b' <<<hello
	same "$output" hello
	same "$stderr" "$WORKSPACE $PRIVATE a \$b"
	run -1 inside 'exit 1'
	run -127 claw-sandbox no-such-program
	contains "$output" no-such-program
}

keeps_the_owners_files_out() {
	local place
	mkdir -p "$HOME/.ssh" "$CLAW_HOME/workspaces/other"
	echo key | tee "$HOME/.ssh/id_rsa" >"$CLAW_HOME/workspaces/other/notes"
	for place in "$HOME/.ssh/id_rsa" "$CLAW_HOME"/{settings.json,workspaces/other/notes,logs}; do
		inside 'test ! -e "$1"' sh "$place"
	done
	for place in /usr /etc ''; do
		inside '! touch "$1/planted" 2>/dev/null' sh "$place"
	done
	inside 'test "$(id -u)" != 0'
	inside 'echo one >mine && echo two >~/mine'
	same "$(cat "$WORKSPACE/mine") $(inside 'cat ~/mine')" 'one two'

	# What the host has made is the agent's to change.
	mkdir -m 755 "$WORKSPACE/made"
	echo old >"$WORKSPACE/made/old"
	inside 'echo new >made/new && rm made/old'
	same "$(ls "$WORKSPACE/made")" new
	[ -O "$WORKSPACE/made/new" ]
}

keeps_secrets_out_of_sight() {
	local model=model-key-$$- own=own-key-$$- chat=chat-token-$$- # ps shows the other tests too
	configure --arg model $model --arg own $own '.models.env += {ANTHROPIC_API_KEY: $model, DEPLOY_KEY: $own}'
	TELEGRAM_BOT_TOKEN=4242:$chat stay
	tell 'echo "$DEPLOY_KEY"; cat /proc/*/environ >seen'
	grep -qx $own stay.out
	grep -qa $own "$WORKSPACE/seen"
	not grep -qa -e $model -e $chat "$WORKSPACE/seen"
	ps -eww -o args >arguments
	not grep -e $model -e $own -e $chat arguments
}

# The inner claw reaches the owner's chat.
notifies_from_inside() {
	start_telegram
	inside 'claw notify "from the inside"'
	hear 'from the inside'
}

has_a_terminal_of_its_own() {
	tmux() {
		command tmux -f /dev/null -S ./tmux.sock "$@"
	}
	# shellcheck disable=SC2317 # eventually calls it
	shows() {
		tmux capture-pane -p | grep -q -- "$1"
	}
	tmux new-session -d -x 91 -y 30 \
		'stat -Lc "outer %d:%i" /dev/stdin; claw shell; echo "left with $?"; read -r _' 3>&-
	eventually shows 'claw:main'
	tmux send-keys "stty size; stat -Lc 'inner %d:%i' /dev/stdin; sleep 6$$" Enter
	eventually shows '^30 91'
	eventually shows '^inner'
	eventually pgrep -fx "sleep 6$$"
	same "$(tmux capture-pane -p | awk '/^(inner|outer)/ { print $2 }' | sort -u | wc -l)" 2
	tmux send-keys C-c
	eventually not pgrep -fx "sleep 6$$"
	tmux send-keys "test -e '$PWD/tmux.sock' || exit 7" Enter
	eventually shows 'left with 7'
	tmux kill-server
}
