# What worked from one shell works after a restart from another, and after a reboot.
load lib/common
load lib/telegram

kept() {
	find "$CLAW_HOME/state/environment" -type f ! -name PATH | sed 's|.*/||' | LC_ALL=C sort | xargs
}

# Has the running claw print one of its variables.
seen_by_claw() {
	mkdir -p "$CLAW_HOME/commands"
	# shellcheck disable=SC2016
	printf '#!/bin/sh\nprintenv "$1" || echo unset\n' >"$CLAW_HOME/commands/var"
	chmod +x "$CLAW_HOME/commands/var"
	eventually status_is '.running and (.restarting | not)'
	claw chat <<<"/var $1"
}

@test "a token and a key outlive their shell, in no log, argument, setting or agent" {
	start_telegram
	configure 'del(.channels.telegram.bot_token, .channels.telegram.owners, .sandbox)'
	use_command env
	key=sk-ant-a-key-from-the-shell
	TOKEN=4242:a-token-of-this-test-alone # ps shows the other tests too
	telegram token "{\"token\": \"$TOKEN\"}"
	TELEGRAM_BOT_TOKEN=$TOKEN TELEGRAM_ALLOWED_USER_ID=1001 ANTHROPIC_API_KEY=$key run -0 claw start
	contains "$output" 'keeping for later starts: ANTHROPIC_API_KEY TELEGRAM_ALLOWED_USER_ID TELEGRAM_BOT_TOKEN'
	run -0 claw restart
	contains "$output" 'from an earlier start: ANTHROPIC_API_KEY'
	say hello
	hear CLAW_WORKSPACE
	claw-sandbox -p anthropic env >agent
	grep -q '^ANTHROPIC_API_KEY=' agent
	ps -A -ww -o args >arguments
	echo "$output$(posted)" >said
	nowhere "$TOKEN|$key" said agent arguments "$CLAW_HOME"/{logs,settings.json,queue,workspaces}
	same "$(find "$CLAW_HOME/state/environment" -perm /077)" ''
}

@test "only what claw or an agent reads is kept" {
	mkdir "$HOME/.codex"
	printf '[model_providers.work]\nenv_key = "WORK_LLM_KEY"\n' >"$HOME/.codex/config.toml"
	WORK_LLM_KEY=a LLM_KEY=b GITHUB_TOKEN=c HF_TOKEN=d GROQ_API_KEY=e CODEX_HOME=$HOME/.codex LOG_LEVEL=warn \
		EDITOR=vi no_proxy=example.test claw start
	same "$(kept)" 'CODEX_HOME GROQ_API_KEY HF_TOKEN WORK_LLM_KEY no_proxy'
}

@test "a new value replaces a kept one, and an empty one forgets it, with either restart" {
	for how in '' --when-idle; do
		https_proxy=http://127.0.0.1:1 claw restart $how
		claw restart $how
		same "$(seen_by_claw https_proxy)" http://127.0.0.1:1
		HTTPS_PROXY=http://127.0.0.1:2 claw restart $how
		same "$(seen_by_claw https_proxy) $(seen_by_claw HTTPS_PROXY)" 'unset http://127.0.0.1:2'
		HTTPS_PROXY='' claw restart $how
		same "$(kept)" ''
		not contains "$(seen_by_claw HTTPS_PROXY)" http
	done
}

@test "a setting that is typed later wins over its kept variable" {
	configure '.assistant_name = "Saved"'
	ASSISTANT_NAME=Exported claw start
	same "$(claw config get assistant_name)" Exported
	claw config set assistant_name Typed
	same "$(claw config get assistant_name)" Typed
}

@test "an agent that only the first shell's PATH had is still found" {
	mkdir tools
	ln -s "$FAKES/claude.py" tools/claude
	configure 'del(.models.anthropic.path)'
	PATH=$PATH:$PWD/tools claw start
	claw restart
	same "$(claw send hello)" 'echo: hello'
}

@test "a service has them at boot" {
	mkdir bin
	# shellcheck disable=SC2016
	printf '#!/bin/sh\nif [ "$1" = -l ]; then cat "$HOME/table"; else cat >"$HOME/table"; fi\n' >bin/crontab
	chmod +x bin/crontab
	: >"$HOME/table"
	claw start
	PATH=$PWD/bin:$PATH ANTHROPIC_CUSTOM_HEADERS=$'a: "1"\nb: $2' claw service install cron
	claw stop
	env -i HOME="$HOME" sh -c "$(sed -n 's/^@reboot //p' "$HOME/table")" 3>&-
	same "$(seen_by_claw ANTHROPIC_CUSTOM_HEADERS)" $'a: "1"\nb: $2'
}

@test "a backup holds them, and another machine's paths stop nothing or are named" {
	mkdir old-machine
	ANTHROPIC_API_KEY=sk-kept CODEX_HOME=$PWD/old-machine claw start
	claw stop
	printf %s "$PWD/old-machine" >"$CLAW_HOME/state/environment/PATH"
	claw backup backup.tar
	rm -r "$CLAW_HOME" old-machine
	run -0 claw restore backup.tar
	contains "$output" 'CODEX_HOME= claw start'
	same "$(find "$CLAW_HOME/state/environment" -perm /077)" ''
	claw start
	same "$(seen_by_claw ANTHROPIC_API_KEY) $(claw send hello)" 'sk-kept echo: hello'
	not contains "$(seen_by_claw PATH)" old-machine
}

@test "the timezone setting is not kept as TZ, where it would outlast the setting" {
	configure '.timezone = "Asia/Tokyo"'
	claw start
	same "$(kept)" ''
}
