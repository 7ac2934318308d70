# From nothing to a first answer, and keeping it running.
load lib/common
load lib/telegram
load lib/discord
load lib/agents

shown() {
	tmux -S screen capture-pane -p -J -S -200 | grep -E -- "$1"
}

answer() {
	eventually shown "$1"
	tmux -S screen send-keys -l -- "$2"
	tmux -S screen send-keys Enter
}

on_screen() {
	tmux -f /dev/null -S screen new-session -d -x 150 -y 60 \
		sh -c 'trap : INT; "$@"; echo "status $?"; stty -a; exec sleep 600' sh "$@" 3>&-
}

teardown() {
	[ -n "${BATS_TEST_COMPLETED:-}" ] || shown . || true
	tmux -S "$BATS_TEST_TMPDIR/screen" kill-server 2>/dev/null || true
	common_teardown
}

# Only what points at the fakes is set beforehand.
point_at_fakes() {
	start_telegram
	use_claude
	configure '{channels: {telegram: {api_url: .channels.telegram.api_url}}, models: {env: .models.env}}'
	mkdir bin && ln -s "$TOOLS/.bin/claude" bin
	PATH=$PATH:$PWD/bin
}

@test "setup checks the token, finds the agent, pairs the owner and greets once" {
	point_at_fakes
	on_screen claw setup
	answer 'Use telegram' y
	answer 'Use discord' ''
	answer 'Use whatsapp' ''
	answer 'Use slack' ''
	answer 'Token for telegram' 1:a-mistyped-token
	asks_again() { [ "$(shown 'Token for telegram' | wc -l)" -eq 2 ]; }
	eventually asks_again # the terminal shows what is typed before the prompt
	answer 'refuses the token' "$TOKEN"
	answer 'Agent .*\[anthropic\]' ''
	answer Model sonnet
	answer 'your repositories' "$HOME"
	answer 'Time zone' Mars/Olympus
	answer 'not a time zone' europe/paris
	answer heartbeats ''
	answer Sandbox ''
	eventually shown 'Waiting for the code'
	say "/start $(shown 'start=' | sed 's/.*start=//')"
	eventually shown 'status 0'
	not shown 'token-for-the-fake|mistyped|claw pair'
	say hello
	hear 'echo: hello'
	same "$(hear /help | cut -d : -f 1)" Paired
	same "$(claw config get timezone)" Europe/Paris
	same "$(claw config get projects_dir)" "$HOME"

	before=$(jq -S . "$CLAW_HOME/settings.json")
	claw setup --yes
	hear 'claw is ready'
	same "$(jq -S . "$CLAW_HOME/settings.json")" "$before"
}

@test "the first claw start runs setup, where Ctrl-C leaves the settings and the terminal whole" {
	rm "$CLAW_HOME/settings.json"
	on_screen claw start
	answer 'Use telegram' y
	answer 'Use discord' n
	answer 'Use whatsapp' n
	answer 'Use slack' n
	eventually shown 'Token for telegram'
	tmux -S screen send-keys C-c
	eventually shown 'status 130'
	eventually shown ' echo echoe'
	status_is '.running == false'
}

@test "every answer can be a flag, and a service's bare environment then finds the agent" {
	point_at_fakes
	printf '#!/bin/sh\nexec /usr/bin/python3 "$@"\n' >bin/own-python
	sed '1s|.*|#!/usr/bin/env own-python|' "$FAKES/claude.py" >bin/agent
	chmod +x bin/own-python bin/agent
	claw setup --channels telegram --token-file telegram=- --owner telegram=1001 --agent agent \
		--provider anthropic --model opus --timezone Asia/Tokyo --heartbeat 0 --sandbox=none \
		--no-start <<<"$TOKEN"
	same "$(claw config get channels.telegram.owners)" 1001
	same "$(cd / && env -i HOME="$HOME" PATH=/usr/bin:/bin "$BUILD/bin/claw" send hi)" 'echo: hi'
}

@test "setup off a terminal asks nothing, and refuses a bad answer" {
	point_at_fakes
	run -78 claw setup --channels telegram --token-file telegram=- --no-start <<<1:a-mistyped-token
	run -78 claw setup --channels none --timezone Mars/Olympus --no-start
	not grep -e mistyped -e Mars "$CLAW_HOME/settings.json"
}

@test "setup checks Discord's token, and gives the invite link" {
	start_discord
	configure 'del(.channels.discord.bot_token)'
	run -0 claw setup --channels discord --token-file discord=- --no-start <<<"$DC_TOKEN"
	contains "$output" 'oauth2/authorize?client_id=800000000000004243'
	run -78 claw setup --channels discord --token-file discord=- --no-start <<<a.mistyped.token
}

@test "config changes one key, and refuses what is wrong" {
	claw config set models.env.GREETING 'two words'
	claw config set channels.telegram.owners 1,2
	echo 1:from-stdin | claw config set channels.telegram.bot_token
	same "$(jq -c '[.models.env.GREETING, .channels.telegram]' "$CLAW_HOME/settings.json")" \
		'["two words",{"owners":["1","2"],"bot_token":"1:from-stdin"}]'
	same "$(stat -c %a "$CLAW_HOME/settings.json")" 600
	run -78 claw config set sandbox.runtime off
	run -78 claw config set sandbox.runtim none
	run -64 claw config get nonesuch
	claw config unset sandbox.runtime
	same "$(claw config get sandbox.runtime)" auto
}

@test "doctor passes a healthy claw" {
	start_telegram
	use_claude
	configure 'del(.sandbox)'
	chmod 700 "$CLAW_HOME"
	claw start
	run -0 claw doctor
	contains "$output" 'bwrap works'
}

@test "doctor names each fault, with its fix" {
	start_telegram
	configure '.models.anthropic.path = "/nowhere/claude"'
	chmod 755 "$CLAW_HOME"
	run -1 claw send doomed
	touch "$QUEUE/incoming/stray.json"
	curl -s "$TELEGRAM/bot$TOKEN/setWebhook?url=https://example.test/hook"
	run -1 claw doctor
	for fault in 'a webhook holds' /nowhere/claude 'chmod 700' '1 failed' 'beside new/' 'not running'; do
		contains "$output" "$fault"
	done
	configure '.channels.telegram.bot_token = "1:a-token-that-is-wrong"'
	contains "$(claw doctor)" 'refuses the token'
	printf '{\n:' >"$CLAW_HOME/settings.json"
	contains "$(claw doctor)" 'line 2: not valid JSON'
}

@test "trace says what became of a message" {
	start_telegram
	claw start
	say hello
	hear hello
	eventually logged ': sent'
	same "$(claw trace --json | jq -r .event | sort | paste -sd ,)" 'answered,received,running in main,sent'
	say psst '{sender: 666}'
	eventually logged 666
	contains "$(claw trace)" refused
	say "fake:until $PWD/never"
	eventually ran until
	say patience
	eventually status_is '.queue.waiting == 1'
	eventually sh -c 'claw trace | grep "now  waiting"'
	run -66 claw trace nonesuch
}

# The service managers cannot run here, so these record their calls and start what the unit names.
@test "the systemd unit passes systemd's check, and claw start goes through it" {
	export CLAW_HOME="$PWD/100% \"odd\" \$home"
	mkdir bin
	cat >bin/systemctl <<-'EOF'
		#!/bin/sh
		echo "$*" >>"$HOME/calls"
		[ "$2" != start ] || { setsid sh "$CLAW_HOME/state/service/systemd" >/dev/null 2>&1 & }
	EOF
	chmod +x bin/systemctl
	ln -s /bin/true bin/loginctl
	PATH=$PWD/bin:$PATH
	claw service install 3>&-
	status_is .running
	grep -q -- '--user enable claw-' "$HOME/calls"
	unit=$(echo "$HOME"/.config/systemd/user/claw-*.service)
	grep -F '100%% \"odd\" $$home/state/service/systemd"' "$unit"
	same "$(systemd-analyze verify "$unit" 2>&1)" ''
	claw service remove
	[ ! -e "$unit" ]
}

@test "the launchd agent is a valid plist that names a launcher which works" {
	export CLAW_HOME="$PWD/a & <b>"
	mkdir bin
	cat >bin/launchctl <<-'EOF'
		#!/usr/bin/python3
		import glob, os, plistlib, subprocess, sys
		if sys.argv[1] == "kickstart":
		    job = plistlib.load(open(*glob.glob(os.path.expanduser("~/Library/LaunchAgents/*")), "rb"))
		    subprocess.Popen(job["ProgramArguments"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
	EOF
	chmod +x bin/launchctl
	PATH=$PWD/bin:$PATH claw service install 3>&-
	status_is .running
}

@test "the cron service adds one line, and leaves the others" {
	mkdir bin
	printf '#!/bin/sh\nif [ "$1" = -l ]; then cat "$HOME/table"; else cat >"$HOME/table"; fi\n' >bin/crontab
	chmod +x bin/crontab
	PATH=$PWD/bin:$PATH
	echo '0 8 * * * mine' >"$HOME/table"
	claw service install cron
	claw service install cron
	claw stop
	same "$(wc -l <"$HOME/table")" 2
	env -i HOME="$HOME" sh -c "$(sed -n 's/^@reboot //p' "$HOME/table")" 3>&-
	status_is .running
	claw service remove
	same "$(cat "$HOME/table")" '0 8 * * * mine'
}

@test "bash, zsh and fish complete commands and their words" {
	share=$BUILD/share
	same "$(bash -c ". $share/bash-completion/completions/claw; COMP_WORDS=(claw service i) COMP_CWORD=2; _claw
		echo \${COMPREPLY[*]}")" install
	contains "$(fish -c "source $share/fish/vendor_completions.d/claw.fish; complete -C 'claw doc'")" doctor
	contains "$(zsh -fc "compadd() { echo \$@; }; CURRENT=3 words=(claw setup); f() {
		source $share/zsh/site-functions/_claw; }; f")" --timezone
}

@test "a token that is added after a setup with no channel is heard" {
	claw setup --yes --no-start --channels none
	claw config set channels.telegram.bot_token 1:later
	same "$(claw config get channels.enabled)" telegram
}

@test "doctor notes what may be meant, and fails a command that cannot run" {
	use_claude
	chmod 700 "$CLAW_HOME"
	configure '.channels = {enabled: [], discord: {bot_token: "unused"}}'
	mkdir -p "$QUEUE/skipped" "$CLAW_HOME/commands"
	record irc dropped >"$QUEUE/skipped/1.json"
	run -0 claw doctor
	contains "$output" '1 in queue/skipped'
	contains "$output" 'discord has a token'
	echo 'echo hi' >"$CLAW_HOME/commands/hi"
	run -1 claw doctor
	contains "$output" 'chmod +x'
}

@test "setup with no agent to be had echoes, and takes the agent once there is one" {
	configure 'del(.models)'
	contains "$(claw setup --yes --no-start 2>&1)" 'only echo'
	same "$(claw send hello)" hello
	mkdir bin && ln -s "$FAKES/claude.py" bin/claude
	PATH=$PATH:$PWD/bin claw setup --yes --no-start
	same "$(claw config get models.provider)" anthropic
}

@test "setup refuses a token or an owner that names no channel, or an unused one" {
	point_at_fakes
	echo "$TOKEN" >token
	before=$(cat "$CLAW_HOME/settings.json")
	for options in '--token-file token' '--token-file irc=token' '--owner 1001' \
		'--channels none --token-file telegram=token'; do
		# shellcheck disable=SC2086
		run -64 claw setup --no-start $options
	done
	same "$(cat "$CLAW_HOME/settings.json")" "$before"
	claw setup --no-start --token-file Telegram=token --owner 'whatsapp=+1 555 0100'
	same "$(claw config get channels.telegram.bot_token)" "$TOKEN"
	same "$(jq '.channels.whatsapp.owners | length' "$CLAW_HOME/settings.json")" 1
}

@test "setup can go back to the agent's own model" {
	claw model opus
	claw setup --no-start --model default
	same "$(claw model)" 'anthropic: its default model'
}

@test "a service that cannot be installed leaves claw as it was" {
	mkdir bin && ln -s /bin/false bin/systemctl
	claw start
	PATH=$PWD/bin:$PATH run -69 claw service install systemd
	status_is .running
	[ ! -e "$CLAW_HOME/state/service" ]
}

@test "claw start says when a new channel needs a restart" {
	claw start
	not contains "$(claw start 2>&1)" restart
	start_telegram
	contains "$(claw start 2>&1)" "telegram is not being heard: run 'claw restart'"
}

@test "claw ask says when nothing runs to hear the answer" {
	run -1 claw ask --timeout 1 Ready
	contains "$output" 'claw start'
	claw start
	run -1 claw ask --timeout 1 Ready
	not contains "$output" 'claw start'
}

@test "completions offer no word of a help text's prose or examples" {
	same "$(claw help --words send | xargs)" '--file --json --model --new --provider --wait'
	same "$(claw help --words task | grep -v ^- | xargs)" 'add cancel edit list log next pause resume run show'
	contains "$(claw help --words task)" --tz
}

@test "shell and mount take a workspace in any letter case, and shell takes -- after it" {
	claw workspace add Garden
	same "$(claw shell -w Garden -- pwd)" "$CLAW_HOME/workspaces/garden"
	claw mount -w Garden list
}

@test "status and doctor say when a channel that was added has no receiver" {
	claw start
	start_telegram
	contains "$(claw status)" "claw restart"
	contains "$(claw doctor)" "FAIL  telegram is not being heard"
}

@test "setup asks again after an answer that is neither yes nor no, or an empty token" {
	on_screen claw setup
	answer 'Use telegram' maybe
	answer 'Answer y or n' Yes
	for channel in discord whatsapp slack; do answer "Use $channel" ''; done
	answer 'Token for telegram' ''
	eventually shown 'Paste the token'
	not shown bot_token
}

@test "an agent can be chosen by its program's name" {
	contains "$(claw provider Codex)" 'openai: '
	claw config set models.provider claude
	same "$(jq -r .models.provider "$CLAW_HOME/settings.json")" anthropic
}
