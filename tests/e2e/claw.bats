# The claw command and its supervisor.
load lib/common
load lib/telegram

supervisor() {
	cat "$CLAW_HOME/state/supervisor"
}

stage() {
	pgrep -P "$(supervisor)" -f "^$1"
}

@test "every program has --help, --version and a manual, and exits 64 on a mistake" {
	for program in "$BUILD"/bin/*; do
		contains "$("$program" --help)" "usage: ${program##*/}"
		[[ $("$program" --version) =~ ^${program##*/}\ [0-9]+\.[0-9]+ ]]
		[ -f "$BUILD/share/man/man1/${program##*/}.1" ]
		run -64 "$program" --no-such-option
	done
}

@test "every subcommand is listed, and has help" {
	help=$(claw help)
	for script in "$BUILD"/libexec/claw/subcommands/*; do
		contains "$help" "  ${script##*/} "
		contains "$(claw "${script##*/}" --help)" "usage: claw ${script##*/}"
	done
}

@test "--help after a subcommand's verb is help too" {
	contains "$(claw workspace add --help)" 'usage: claw workspace'
	contains "$(claw config set --help)" 'usage: claw config'
	contains "$(claw task add --help)" --cron
	same "$(claw send explain --help)" 'echo: explain --help'
}

@test "the home is made on first use, and is private" {
	CLAW_HOME=$PWD/new/home claw status
	same "$(stat -c %a new/home)" 700
}

@test "a newer format is refused" {
	echo 2 >"$CLAW_HOME/format"
	run -78 claw status
	contains "$output" 'upgrade claw'
}

@test "starting twice is harmless, and stopping leaves no process" {
	start_telegram
	claw start
	first=$(supervisor)
	claw start
	same "$(supervisor)" "$first"
	run -75 claw run
	say "fake:stubborn $PWD/child"
	eventually test -s child
	server=$(ps -o ppid= -p "$first" | tr -d ' ')
	processes=$(descendants "$server" | grep .)
	claw stop
	for pid in $processes; do gone "$pid"; done
	eventually gone "$server"
	contains "$(posted)" 'claw was stopped'
	status_is '.running == false'
	claw stop
}

@test "claw run restarts a stage that dies" {
	start_telegram
	spawn run /dev/null /dev/null claw run
	for name in claw-tg-recv claw-run-agent claw-send; do
		eventually stage $name
		kill -9 "$(stage $name)"
	done
	say alive
	hear 'echo: alive'
	contains "$(claw logs daemon)" 'killed by signal 9'
}

@test "a stage with bad settings stays down until they change" {
	start_telegram
	configure '.channels.telegram.bot_token = "1:a-token-that-is-wrong"'
	contains "$(claw start)" 'refuses the token'
	eventually logged 'stays down'
	same "$(claw send hello)" 'echo: hello'
	same "$(calls getMe | jq length)" 1
	configure --arg token "$TOKEN" '.channels.telegram.bot_token = $token'
	say mended
	hear 'echo: mended'
}

@test "the stages end with a supervisor that is killed" {
	start_telegram
	claw start
	stages=$(descendants "$(supervisor)" | grep .)
	kill -9 "$(supervisor)"
	for pid in $stages; do eventually gone "$pid"; done
}

@test "claw send works with claw running or not, from arguments or stdin" {
	same "$(claw send two words)" 'echo: two words'
	claw start
	same "$(echo -n piped | claw send)" 'echo: piped'
	same "$(claw send /abort)" 'echo: /abort'
	run -64 claw send </dev/null
}

@test "several claw sends at once each get their own answer" {
	for n in 1 2 3 4 5; do spawn "send$n" /dev/null "answer$n" claw send "q$n"; done
	for n in 1 2 3 4 5; do
		wait "${PID[send$n]}"
		same "$(cat "answer$n")" "echo: q$n"
	done
}

@test "claw chat holds a conversation in a terminal, and Ctrl-C aborts the turn" {
	shown() { tmux -S screen capture-pane -p | grep -F -- "$1"; }
	tmux -f /dev/null -S screen new-session -d claw chat 3>&-
	tmux -S screen send-keys hello Enter
	eventually shown 'echo: hello'
	tmux -S screen send-keys "fake:until $PWD/never" Enter
	eventually ran fake:until
	tmux -S screen send-keys C-c
	eventually shown Stopped.
	tmux -S screen send-keys C-d
	eventually not tmux -S screen has-session
}

@test "claw attach shows the running claw" {
	run -69 claw attach
	claw start
	tmux -f /dev/null -S screen new-session -d claw attach 3>&-
	eventually sh -c 'tmux -S screen capture-pane -p | grep -F "[claw]"'
	tmux -S screen kill-server
}

@test "logs rotate, and claw logs reads across the rotation" {
	claw send first
	yes '2000-01-01T00:00:00.000Z info old' | head -c 1100000 | sed '$d' >>"$CLAW_HOME/logs/queue.log"
	claw send second
	[ "$(wc -c <"$CLAW_HOME/logs/queue.log")" -lt 1000 ]
	same "$(claw logs -n 3 queue | wc -l)" 3
	contains "$(claw logs -n 1)" answered
	run -64 claw logs nonsense
}

@test "install.sh --start with no agent echoes, and says so" {
	rm "$CLAW_HOME/settings.json"
	run -0 env MAKEFLAGS="B=$BUILD" "$TESTS/../install.sh" --start --prefix "$PWD/prefix" 3>&-
	contains "$output" 'No agent was found'
	same "$(prefix/bin/claw send anybody there)" 'anybody there'
}

@test "restart leaves claw running if the settings would not start it" {
	claw start
	cp "$CLAW_HOME/settings.json" good.json
	echo '{,' >"$CLAW_HOME/settings.json"
	run -78 claw restart
	cp good.json "$CLAW_HOME/settings.json"
	status_is .running
}

@test "status and stop know of a pipeline that has had no record yet" {
	pipeline idle 'sleep 300' claw-run-agent
	eventually status_is .pipelineUptime
	contains "$(claw start 2>&1 >/dev/null)" pipeline
	contains "$(claw stop 2>&1)" pipeline
}

@test "a stage that refuses the settings just as they are mended is started again" {
	mkfifo mended
	printf '%s\n' '#!/bin/sh' '[ ! -e refused ] || exec touch restarted' 'touch refused' 'cat mended' 'exit 78' >stage
	chmod +x stage
	spawn supervisor /dev/null /dev/null "$BUILD/libexec/claw/supervise" "$PWD/stage"
	eventually test -e refused
	eventually logged started
	configure '.assistant_name = "Mended"'
	echo >mended
	eventually test -e restarted
}
