# claw task: the files, the times, and what the agent may do with them.
load lib/common
load lib/schedule

# confined WORKSPACE ARGUMENT...: as the request server runs it.
confined() {
	mkdir -p "$CLAW_HOME/workspaces/$1"
	CLAW_WORKSPACE=$1 CLAW_CONFINED=1 "$BUILD/libexec/claw/requests/task" "${@:2}"
}

field() {
	claw task show "$1" --json | jq -r ".$2"
}

@test "next agrees with cron-parser on random expressions" {
	node "$TESTS/clients/cron.mjs" "${SEED:-7}" "${CASES:-150}" >cases
	[ -s cases ]
	while IFS=$'\t' read -r expression zone from expected; do
		got=$("$BUILD/libexec/claw/task" next --cron "$expression" --tz "$zone" --from "$from" -n 6 | date -f - +%s | xargs)
		same "$expression in $zone from $from: $got" "$expression in $zone from $from: $expected"
	done <cases
}

@test "next prints local times with their offset" {
	same "$(claw task next --cron '0 9 * * *' --tz europe/paris --from 2027-03-27 -n 2 | xargs)" \
		'2027-03-27T09:00:00+01:00 2027-03-28T09:00:00+02:00'
	run -64 claw task next --cron '0 9 * * *' --tz Mars/Olympus
	contains "$output" "'Mars/Olympus' is not a known time zone"
}

@test "17:00 is the owner's 17:00, on a host in UTC" {
	configure '.timezone = "America/Los_Angeles"'
	TZ=UTC run -0 claw task add --name mom --at 17:00 call mom
	[[ $output =~ next\ run\ 20[0-9-]+T17:00:00-0[78]:00\ \(America/Los_Angeles\) ]]
	contains "$output" 'nothing fires tasks now'
	same "$(jq -r .tz "$CLAW_HOME/tasks/mom.json")" America/Los_Angeles
}

@test "mistakes are named, and make no task" {
	refused() {
		run -64 claw task add "${@:2}" </dev/null
		contains "$output" "$1"
	}
	refused 'never comes' --cron '0 0 31 2 *' x
	refused 'no such date' --at 2031-02-29T09:00 x
	refused 'has passed' --at 2020-01-01T09:00 x
	refused 'not a duration' --every 5 x
	refused 'exactly one' --every 5m --at 5pm x
	refused 'exactly one' x
	refused 'needs a prompt' --every 5m
	refused 'no workspace' --every 5m --workspace nowhere x
	refused 'no workspace' --every 5m -w nowhere x
	refused 'name is' --every 5m --name ../x x
	refused 'unknown option' --every 5m --colour x
	same "$(claw task list)" ''
}

@test "a task is added, edited, paused, resumed and cancelled" {
	echo 'from stdin' | claw task add --every 2h --name Watch --gate true
	run -73 claw task add --every 1h --name watch again
	claw task edit WATCH 'a new prompt' --cron @daily --gate '' --isolated
	same "$(claw task show watch --json | jq -c '[.prompt, .cron, .every, .gate, .isolated]')" \
		'["a new prompt","@daily",null,null,true]'
	same "$(claw task pause watch)" 'watch: paused'
	contains "$(claw task list)" paused
	contains "$(claw task resume watch)" 'T00:00:00'
	claw task cancel watch
	run -66 claw task show watch
	same "$(outcomes watch)" cancelled
}

@test "a file written by hand reads the same with a BOM, CRLF and capitals" {
	task_file clean '{prompt: "hi", cron: "0 9 * * mon", tz: "Europe/Paris", isolated: true}'
	printf '\xef\xbb\xbf\r\n{"Prompt": "hi\\r\\n",\r\n "CRON": "0 9 * * MON ", "TZ": "europe/PARIS", "Isolated": "Yes",\r\n "paused": "False", "model": null}\r\n\r\n' \
		>"$CLAW_HOME/tasks/typed.json"
	for key in prompt next tz isolated state; do
		same "$(field typed $key)" "$(field clean $key)"
	done
}

@test "a broken file is reported once, and holds up no other" {
	due_task good
	task_file typo '{prompt: "x", corn: "@daily"}'
	echo '{"prompt": ' >"$CLAW_HOME/tasks/cut.json"
	cp "$CLAW_HOME/tasks/good.json" "$CLAW_HOME/tasks/good.json~"
	claw-tick -q
	claw-tick -q
	same "$(queued .kind | sort | xargs)" 'notice notice prompt'
	contains "$(queued)" '"corn" is not one of'
	contains "$(claw task list)" 'not valid JSON'
	claw task cancel cut
}

@test "the agent sees and changes only its own workspace's tasks" {
	claw task add --name secret --every 1h 'for the owner'
	claw task pause secret
	for verb in show pause resume cancel run edit log; do
		run -66 confined guest $verb secret
	done
	run -66 confined guest show heartbeat
	run -77 confined guest add --every 1h --workspace main x
	run -64 confined guest usage
	confined guest add --name secret --every 1h 'for the guest'
	same "$(confined guest list --json | jq -r .prompt)" 'for the guest'
	same "$(confined main list --json | jq -r .prompt)" 'for the owner'
	confined guest cancel secret
	same "$(confined main log)" ''
	same "$(field secret state)" paused
}

@test "the agent can neither make, read nor steer a gate on the host" {
	confined main add --name mine --every 1h --gate 'echo inside' x
	same "$(field mine gate) $(field mine sandbox_gate)" 'null echo inside'
	due_task owners '{gate: "missing-program hunter2"}'
	claw-tick -q
	for command in 'show owners' 'show owners --json' 'list --json' 'log owners'; do
		# shellcheck disable=SC2086
		run -0 confined main $command
		not contains "$output" hunter2
		not contains "$output" missing-program
	done
	run -77 confined main edit owners --every 1m
	run -77 confined main run owners
}

@test "the agent's tasks are bounded in number and rate" {
	run -64 confined main add --every 1s x
	due_task t0
	for n in $(seq 99); do
		cp "$CLAW_HOME/tasks/t0.json" "$CLAW_HOME/tasks/t$n.json"
	done
	run -73 confined main add --every 1h x
	contains "$output" 'limit of 100'
	confined other add --every 1h x
	claw task add --every 1h x
}

@test "/tasks lists them with buttons that work" {
	tasks() {
		CLAW_PREFIX=$BUILD CLAW_ROLE=${ROLE:-owner} CLAW_WORKSPACE=${WORKSPACE:-main} "$BUILD/libexec/claw/commands/tasks" "$@"
	}
	claw task add --name brief --cron @daily 'the *news*'
	contains "$(tasks | jq -r .message)" 'the *news*'
	same "$(tasks | jq -r '.buttons[].data')" $'/tasks pause brief\n/tasks cancel brief'
	contains "$(tasks Pause brief)" 'brief: paused'
	same "$(tasks | jq -r '.buttons[0].data')" '/tasks resume brief'
	contains "$(ROLE=guest WORKSPACE=theirs tasks)" 'There are no tasks'
	contains "$(ROLE=owner WORKSPACE=group tasks cancel brief)" 'there is no task'
}
