# A chat command that prints or runs past its limit is ended, and its answer says so.
load lib/common
load lib/sandbox

command_says() {
	record cli "$1" | timeout 90 claw-run-agent | jq -r .message
}

@test "a shell line is ended at 8 MiB of output, even one that ignores a closed pipe" {
	for runtime in none bwrap; do
		[ $runtime = none ] || use_bwrap
		for line in '!yes' "!trap '' PIPE; yes; sleep 600"; do
			same "$(command_says "$line" | tail -n 1)" '    [ended: it printed more than the limit of 8 MiB]'
		done
	done
	same "$(command_says '!yes | head -c 8000000' | tail -n 1)" '    [exit 0]'
}

@test "a command's answer is not cut in silence when it exits 0" {
	mkdir "$CLAW_HOME/commands"
	script "$CLAW_HOME/commands/flood" '#!/bin/sh' "trap '' TERM; yes '' | head -c 8400000"
	contains "$(command_says /flood | tail -n 1)" 'more than the limit of 8 MiB'
}

@test "a command that runs out of time says which limit it met" {
	configure '.models.turn_timeout = 1'
	contains "$(command_says '!sleep 600')" 'stopped after 1 s (models.turn_timeout)'
}
