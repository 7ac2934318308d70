load lib/common

get() {
	"$BUILD/libexec/claw/settings" get "$@"
}

refused() {
	printf '%b' "$1" >"$CLAW_HOME/settings.json"
	run -78 claw status
	contains "$output" "$2"
}

@test "TinyClaw's file opens as it is" {
	echo '{"channels": {"enabled": ["telegram"], "discord": {"bot_token": ""},
		"telegram": {"bot_token": "1:abc"}, "whatsapp": {}},
		"models": {"provider": "openai", "openai": {"model": "gpt-5.3-codex"}},
		"monitoring": {"heartbeat_interval": 60}}' >"$CLAW_HOME/settings.json"
	same "$(get channels.enabled models.openai.model monitoring.heartbeat_interval)" \
		$'telegram\ngpt-5.3-codex\n60'
}

@test "a file as people save and type it reads the same" {
	printf '\xef\xbb\xbf\r\n{"Channels": {"Discord": {"owners": [1234567890123456789, " 7 "],\r
		"DM_Policy": "Allowlist"}}, "timezone": "europe/paris", "inject_dir": "~/in"}\r\n\r\n' \
		>"$CLAW_HOME/settings.json"
	same "$(get channels.discord.{owners,dm_policy} timezone inject_dir)" \
		$'1234567890123456789 7\nallowlist\nEurope/Paris\n'"$HOME/in"
}

@test "a mistake is named by its key or line" {
	refused '{\n"approvals": "ask",\n"sandbox": {,}\n}' 'line 3'
	refused '{"sandbox": {"runtim": "none"}}' 'sandbox.runtim: no such setting; did you mean sandbox.runtime?'
	refused '{"sandbox": "none"}' 'sandbox: must be an object'
	refused '{"sandbox": {"runtime": false}}' 'sandbox.runtime: must be a string'
	refused '{"channels": {"telegram": {"dm_policy": "opne"}}}' 'is not one of: pairing'
	refused '{"channels": {"telegram": {"owners": [true]}}}' 'channels.telegram.owners: must list'
	refused '{"models": {"turn_timeout": -1}}' 'models.turn_timeout: must be a whole number'
	refused '{"timezone": "Mars/Olympus"}' 'is not a time zone'
	refused '{"approvals": "ask", "approvals": "never"}' 'approvals: is given twice'
}

@test "variables override the file" {
	configure '.channels.telegram.owners = ["1"]'
	export TELEGRAM_ALLOWED_USER_ID=$'42\r' TELEGRAM_BOT_TOKEN=1:abc CONTAINER_TIMEOUT=300000
	same "$(get channels.telegram.owners channels.enabled models.turn_timeout)" $'42\ntelegram\n300'
	run -78 env TELEGRAM_DM_POLICY=loud claw status
	contains "$output" TELEGRAM_DM_POLICY
}

@test "a running claw keeps its last good settings" {
	claw start
	claw send 'warm up'
	echo '{"models": ' >"$CLAW_HOME/settings.json"
	record irc hello >message && mv message "$QUEUE/incoming/new"
	eventually holds 1 "$QUEUE/outgoing/irc"
	logged 'last good settings'
	same "$(jq -r .message "$QUEUE"/outgoing/irc/new/*)" 'echo: hello'
}
