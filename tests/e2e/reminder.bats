# The real Claude Code schedules work from inside its sandbox.
load lib/common
load lib/clock
load lib/schedule
load lib/telegram
load lib/agents

setup() {
	common_setup
	start_telegram
	use_claude
	configure 'del(.sandbox, .approvals) | .timezone = "America/Los_Angeles"'
}

@test "a reminder made in the sandbox outlives a kill, and arrives once" {
	spawn claw /dev/null claw.out claw run
	say "stub:run claw task add --name mom --at +10m \"\$(echo Pnyy zbz | tr A-Za-z N-ZA-Mn-za-m)\""
	hear 'tool said: mom: next run .*-0[78]:00 \(America/Los_Angeles\)'
	# shellcheck disable=SC2046
	kill -KILL "${PID[claw]}" $(descendants "${PID[claw]}") || true
	wait "${PID[claw]}" || true
	set_clock 600

	spawn claw /dev/null claw.out claw run
	hear 'Call mom'
	eventually test ! -e "$CLAW_HOME/tasks/mom.json"
	claw tick
	say 'stub:count'
	hear 'turns: 3'
	same "$(posted | grep -c 'Call mom')" 1
}

@test "the agent's task runs its gate only in the sandbox, with its own model, and is counted" {
	echo 'from the host' >"$HOME/secret"
	claw send "stub:run claw task add --name peek --every 1h --model claude-for-a-task --gate 'cat $HOME/secret || echo hidden' Report"
	claw task run peek
	same "$(outcomes peek)" ok
	contains "$(model_request)" 'hidden\n'
	not grep -q 'from the host' model.jsonl
	same "$(model_request | jq -r .model)" claude-for-a-task
	same "$(claw usage --json | jq -c 'select(.source == "task") | [.turns, .input, .output]')" '[1,100,10]'
}
