# A setting works as it was typed, or is refused at once with what to write.
load lib/common

# refused KEY VALUE ADVICE
refused() {
	cp "$CLAW_HOME/settings.json" before
	run -78 claw config set "$1" "$2"
	contains "$output" "$3"
	cmp before "$CLAW_HOME/settings.json"
}

@test "a name is not taken for an id" {
	run -78 claw setup --yes --no-start --channels none --owner telegram=@ann
	contains "$output" "\"@ann\" is not a user's id"
	refused channels.telegram.allow 1001,ann '"ann"'
	refused channels.telegram.groups 1001234 'starts with -'
	refused channels.discord.owners 'ann#1234' 'Copy User ID'
	refused channels.discord.open_groups '#general' 'Copy Channel ID'
	refused channels.whatsapp.owners Ann 'country code'
	refused channels.whatsapp.allow '07700 900123' 'country code'
	refused channels.whatsapp.groups Family "a group's id"
	refused channels '{"telegram": {"owners": ["@ann"]}}' '"@ann"'
	claw config set channels.whatsapp.allow '+44 (0)7700 900123, 0015550100, 77@lid'
	claw config set channels.telegram.groups -1001234
}

@test "a value that would be misread is refused" {
	refused projects_dir src 'must start with / or ~/'
	refused projects_dir "$PWD/missing" 'is not a directory'
	refused upload_dir '$HOME/uploads' 'must start with / or ~/'
	refused models.pi.path bin/pi 'must start with / or ~/'
	refused models.pi.args '--name "two words"' 'JSON list'
	refused models.pi.effort hihg 'did you mean high?'
	refused models.pi.effort HIGH 'did you mean high?'
	refused channels.telegram.owners '["1", "2",]' 'comma'
	refused channels.telegram.webhook_listen localhost 'HOST:PORT'
	refused channels.telegram.poll_timeout 0 'from 1 to 50'
	refused assistant_name $'Zo\xeb' 'not UTF-8'
	claw config set models.pi.path sh
	claw config set transcribe '[ -f "$1" ] && cat "$1"'
}

@test "a key is found in any letter case, and a misspelt one is never ignored" {
	claw config set Sandbox.Runtime bwrap
	claw config set Models.Env.Mixed_Case 1
	same "$(claw config get SANDBOX.RUNTIME) $(claw config get models.env.Mixed_Case)" 'bwrap 1'
	claw config unset Approvals
	same "$(claw config get approvals)" auto
	run -78 claw config unset sandbox.runtim
	contains "$output" 'did you mean sandbox.runtime?'
}

@test "an MCP server that the agent lacks is refused" {
	echo '{"mcpServers": {"notes": {"command": "true"}}}' >"$HOME/.claude.json"
	refused models.anthropic.mcp_servers notes,nots 'no MCP server nots'
	claw config set models.anthropic.mcp_servers '["notes"]'
	claw config set models.anthropic.mcp_servers none
	same "$(claw config get models.anthropic.mcp_servers)" ''
}

@test "a doubtful setting that is already saved is reported, and claw still runs" {
	configure '.channels.telegram.owners = ["@ann"]'
	sed -i 's/^{/{"assistant_name": "Zo\xeb",/' "$CLAW_HOME/settings.json"
	echo TELEGRAM_BOT_TOKEN=1:abc >"$CLAW_HOME/.env"
	same "$(claw send hi)" 'echo: hi'
	for command in start doctor; do
		run claw $command
		contains "$output" 'channels.telegram.owners: "@ann"'
		contains "$output" 'not UTF-8'
		contains "$output" '.env is not read'
	done
	status_is .running
}

@test "another program's LOG_LEVEL, or no PATH, stops nothing" {
	use_command cat
	for variable in LOG_LEVEL=WARNING LOG_LEVEL=trace -uPATH PATH=; do
		env "$variable" "$BUILD/bin/claw" status
		same "$(env "$variable" "$BUILD/bin/claw" send hi)" hi
	done
}

@test "a token that cannot be one is refused, and not shown" {
	for key in telegram.bot_token discord.bot_token slack.bot_token slack.app_token; do
		refused "channels.$key" hunter2 "channels.$key: that is not"
		not contains "$output" hunter2
	done
	refused channels '{"slack": {"app_token": "xoxb-1-a"}}' xapp-
	claw config set channels.telegram.bot_token 110201543:AAH_dq-Tc
	claw config set channels.discord.bot_token MTk4.Cl2-MQ.Zn_jm
	claw config set channels.slack '{"bot_token": "xoxe.xoxb-1-a", "app_token": "xapp-1-A0-b"}'
}

@test "a missing program or a preset's misspelt effort is refused, but a saved one stops nothing" {
	refused models.pi.path "$PWD/missing" "no program $PWD/missing"
	refused models.pi.path no-such-pi 'no program no-such-pi'
	refused transcribe 'no-such-whisper --fast' 'no program no-such-whisper'
	refused models.command.presets.code 'big hihg' 'did you mean high?'
	refused models.command.presets '{"code": "big hihg"}' 'did you mean high?'
	mkdir "$HOME/tools" && ln -s /bin/sh "$HOME/tools/my-pi"
	claw config set models.env.PATH "$HOME/tools:$PATH"
	claw config set models.pi.path my-pi
	for line in \~/tools/my-pi 'cd /tmp && cat' 'LANG=C cat'; do claw config set transcribe "$line"; done
	configure '.transcribe = "gone" | .models.pi = {path: "/gone", presets: {code: "big hihg"}} | .channels.discord.bot_token = "old"'
	same "$(claw send hi)" 'echo: hi'
	claw config set assistant_name Ann
}
