# Work that a real agent leaves running when its turn ends.
load lib/common
load lib/telegram
load lib/agents
load lib/each-agent

JOB='until test -e go; do sleep 0.1; done; touch finished'

setup() {
	each_agent_setup "${BATS_TEST_DESCRIPTION%%:*}"
}

# Starts JOB in the way that this agent has for it.
start_job() {
	case $BATS_TEST_DESCRIPTION in
	claude:*) say "stub:tool Bash {\"command\": \"$JOB\", \"run_in_background\": true}" ;;
	codex:*) say "stub:tool exec_command {\"cmd\": \"$JOB\", \"yield_time_ms\": 250}" ;;
	pi:*) say "stub:run nohup sh -c '$JOB' >/dev/null 2>&1 &" ;;
	esac
	hear 'tool said'
}

driver_pid() {
	pgrep -f "^$BUILD/libexec/claw/drivers/" | grep -xF "$(descendants "$(cat "$CLAW_HOME/state/supervisor")")"
}

told_of_the_job() {
	contains "$(hear 'cut short')" 'touch finished'
}

outlasts_the_idle_time() {
	configure '.models.idle_timeout = 1'
	start_job
	local driver
	driver=$(driver_pid)
	WITHIN=3 not eventually gone "$driver"
	touch "$WORKSPACE/go"
	eventually test -e "$WORKSPACE/finished"
	eventually gone "$driver"
	say again
	hear 'echo: again'
	not contains "$(posted)" 'cut short'
}

new_session_is_told() {
	start_job
	say /new && say hello
	told_of_the_job
	hear 'echo: hello'
}

@test "claude: background work outlasts the idle time" { outlasts_the_idle_time; }
@test "codex: background work outlasts the idle time" { outlasts_the_idle_time; }
@test "pi: background work outlasts the idle time" { outlasts_the_idle_time; }

@test "claude: work that a new session ends is named" { new_session_is_told; }
@test "pi: work that a new session ends is named" { new_session_is_told; }

@test "codex: work that an abort ends is named" {
	start_job
	say 'stub:run touch begun; sleep 100'
	eventually test -e "$WORKSPACE/begun"
	say /abort
	told_of_the_job
}

@test "claude: work that never finishes is ended after models.turn_timeout" {
	start_job
	# The short limit is set during a turn, so that it binds only the work that outlasts the turn.
	say 'stub:run touch begun; until test -e set; do sleep 0.05; done'
	eventually test -e "$WORKSPACE/begun"
	configure '.models.turn_timeout = 1'
	say '/steer go on'
	hear 'The agent has it'
	touch "$WORKSPACE/set"
	hear 'echo: .*go on'
	told_of_the_job
}

@test "claude: work that claw stop ends is named" {
	start_job
	claw restart
	told_of_the_job
}

@test "claude: work that dies with the agent is named" {
	start_job
	kill -9 "$(pgrep -P "$(driver_pid)")"
	told_of_the_job
}

@test "claude: work that dies with the runner is named when claw is back" {
	start_job
	kill -9 "$(ps -o ppid= -p "$(driver_pid)" | xargs)"
	told_of_the_job
	eventually holds 0 "$CLAW_HOME/state/background"
}

@test "codex: a subagent is background work" {
	say 'stub:tool collaboration.spawn_agent {"task_name": "slow", "message": "stub:slow 600", "fork_turns": "none"}'
	hear 'tool said'
	eventually holds 1 "$CLAW_HOME/state/background"
	claw restart
	contains "$(hear 'cut short')" subagent
}

# The idle time ends the agent, as a daemon must not keep it.
detached_work_is_named() {
	configure '.models.idle_timeout = 1'
	say "stub:run setsid nohup sh -c 'touch begun; $JOB' >/dev/null 2>&1 </dev/null & until test -e begun; do sleep 0.05; done"
	told_of_the_job
}

@test "claude: detached work that ends with the agent is named" { detached_work_is_named; }
@test "codex: detached work that ends with the agent is named" { detached_work_is_named; }

@test "pi: detached work is named outside a sandbox too" {
	configure '.sandbox.runtime = "none" | .approvals = "never"'
	detached_work_is_named
}
