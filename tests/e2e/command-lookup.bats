# A chat and a terminal find the same commands.
load lib/common

# own NAME MODE [HEADER-LINE]
own() {
	mkdir -p "$CLAW_HOME/commands"
	printf '#!/bin/sh\n# usage: /%s\n# My own\n%s\necho "mine $*"\n' "$1" "${3:-}" >"$CLAW_HOME/commands/$1"
	chmod "$2" "$CLAW_HOME/commands/$1"
}

@test "a file that is not executable, or a folder, hides no command" {
	own status 644
	own provider 644
	mkdir "$CLAW_HOME/commands/model"
	contains "$(claw chat <<</status)" 'queue: '
	for name in provider model; do
		contains "$(claw chat <<<"/$name")" 'anthropic: its default model'
		same "$(claw $name)" 'anthropic: its default model'
	done
	not contains "$(claw help && claw chat <<<'/help all')" 'My own'
}

@test "an executable replaces a chat command, but no subcommand" {
	own status 755
	own model 755
	same "$(claw chat <<<$'/status a\n/model b')" $'mine a\nmine b'
	same "$(claw model c)" 'mine c'
	contains "$(claw status)" 'claw: not running'
	same "$(claw help | grep 'My own' | xargs)" 'model My own'
	same "$(claw chat <<<'/help own' | grep 'My own' | xargs)" '- /model: My own - /status: My own'
}

@test "a guest is offered only what a guest may run" {
	own new 755
	own joke 755 '# Guests may use it.'
	offered=$(CLAW_PREFIX=$BUILD CLAW_ROLE=guest "$BUILD/libexec/claw/commands/help")
	contains "$offered" /joke
	contains "$offered" /abort
	not contains "$offered" /new
}

@test "a name is any file's, but never a path" {
	own Back-up.sh 755
	same "$(claw Back-up.sh now --help)" 'mine now --help'
	for name in ../commands/Back-up.sh ../settings ..; do
		run -64 claw "$name"
		contains "$output" 'there is no command'
	done
}

@test "help makes no home" {
	CLAW_HOME=$PWD/none claw help
	CLAW_HOME=$PWD/none claw help model
	[ ! -e none ]
}

@test "--help after a verb is help wherever the usage leaves no room for text" {
	for line in 'channels login' 'cron install' 'mount add' 'pair revoke' 'service install' 'logs queue'; do
		# shellcheck disable=SC2086
		same "$(claw $line --help)" "$(claw help "${line% *}")"
	done
	contains "$(claw queue put --help)" 'usage: claw-queue'
	contains "$(claw name the --help)" 'the --help'
}
