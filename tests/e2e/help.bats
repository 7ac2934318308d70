# The lists of /help and `claw help`, and the aliases that both leave out.
load lib/common

ROOT=$TESTS/..

help_for() {
	CLAW_PREFIX=$BUILD CLAW_ROLE=$1 "$BUILD/libexec/claw/commands/help" "${@:2}"
}

@test "every shipped command names its group" {
	same "$(grep -LE '^# Group: (Turns|Sessions|Agents|Projects|Workspaces|Automation|Service|Setup)$' \
		"$ROOT"/libexec/commands/* "$ROOT"/libexec/subcommands/*.sh)" ''
}

@test "/help fits a phone's screen, and has a project's commands only in a project" {
	not contains "$(help_for owner)" /diff
	mkdir -p "$CLAW_HOME/state/workspaces/api"
	echo '{}' >"$CLAW_HOME/state/workspaces/api/project.json"
	text=$(CLAW_WORKSPACE=api help_for owner | jq -r .message)
	contains "$text" '**Projects:** /apply /diff'
	[ "$(tr -d '*`' <<<"$text" | fold -sw 40 | wc -l)" -le 24 ]
}

@test "a button explains its group, and /help NAME one command" {
	contains "$(claw chat <<<"$(help_for owner | jq -r '.buttons[0].data')")" '/abort: Stop the running turn'
	contains "$(claw chat <<<'/help /Stop')" 'Also /stop and /cancel'
	contains "$(claw chat <<<'/help nonsense')" Commands:
	not contains "$(help_for guest quit)" /quit
}

@test "claw help is grouped and lists no alias, though each still works" {
	help=$(claw help)
	contains "$help" $'\nAgents\n  '
	for alias in reset clear cancel quit tasks; do
		not contains "$help" "  $alias "
		claw help "$alias"
	done
	same "$(claw chat <<<$'/stop\n/Cancel')" $'Nothing is running.\nNothing is running.'
}

@test "a command of your own wins over an alias, and may join a group" {
	mkdir -p "$CLAW_HOME/commands"
	printf '#!/bin/sh\n# usage: /stop\n# Stop the server\n# Group: Service\necho mine\n' >"$CLAW_HOME/commands/stop"
	chmod +x "$CLAW_HOME/commands/stop"
	same "$(claw chat <<</stop)" mine
	contains "$(help_for owner service)" '/stop: Stop the server'
}
