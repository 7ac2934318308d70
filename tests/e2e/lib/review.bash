# A Git project named app, whose agent runs each message as a shell line in the default sandbox.
# shellcheck disable=SC2016,SC2034 # lines for the shell inside; variables shared with the tests
load lib/common
load lib/sandbox
load lib/telegram

setup() {
	common_setup
	use_bwrap
	use_command 'sh; echo finished'
	git config --global user.name Owner
	git config --global user.email owner@example.org
	git config --global init.defaultBranch main
	DESK=$HOME/app STATE=$CLAW_HOME/state/workspaces/app
	CHECKOUT=$STATE/checkout
	export CLAW_WORKSPACE=
	git init -q "$DESK"
	seq 20 | tee "$DESK/a" >"$DESK/b"
	echo '*.env' >"$DESK/.gitignore"
	desk add .
	desk commit -qm first
}

desk() {
	git -C "$DESK" "$@"
}

add_project() {
	claw workspace add app --project "$DESK" --allow "$@" >/dev/null
}

# Commits a submodule at the desk, named library, with a file named code.
add_submodule() {
	git init -q library && echo code >library/code
	git -C library add . && git -C library commit -qm library
	desk -c protocol.file.allow=always submodule -q add "$PWD/library" library
	desk commit -qm second
}

add_remote() {
	git init -q --bare remote.git
	desk remote add origin "$PWD/remote.git"
	desk push -q origin main
}

remote() {
	git -C remote.git "$@"
}

# turn LINE: a whole turn, with the step after it.
turn() {
	same "$(claw -w app send "$1")" finished
	flock "$STATE/lock" true
}

app() {
	claw -w app "$@"
}

agent() {
	claw-sandbox -w app sh -c "$1"
}

# All that the owner could lose: the files, the index and HEAD.
fingerprint() {
	(cd "$1" && find . -name .git -prune -o -type f -exec cksum {} + | sort)
	git -C "$1" ls-files -s
	git -C "$1" log --format='%s %T'
}

start_chat() {
	start_telegram
	claw start >/dev/null
	say '/workspace app'
	hear app >/dev/null
}

# button PATTERN LABEL: the command of that button, on the last message that matches.
button() {
	telegram messages "$(jq -cn --arg match "$1" '{$match, count: 1}')" |
		jq -er --arg text "$2" 'last | .. | objects | select(.text == $text and .callback_data) | .callback_data'
}
