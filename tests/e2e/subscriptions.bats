# A subscription lends only its access token, which the owner's own CLI renews.
# shellcheck disable=SC2016 # lines for jq and for other shells
load lib/common
load lib/sandbox
load lib/vendor

# claw renews a token when it has this many seconds left.
MARGIN=285

setup() {
	common_setup
	use_bwrap
	start_vendor
}

is_due_within() {
	[ "$(cat "$CLAW_HOME"/state/workspaces/main/login/*.renewal)" -lt $((($(date +%s) + $1) * 1000)) ]
}

has_refreshed() {
	same "$(refreshes)" "$1"
}

keeper() {
	agent_runs "$1; echo keeper \$CLAW_KEEPER" | grep -o 'keeper [0-9]\+'
}

# One process of the agent answers across three renewals: at its start, after idling, and in a turn.
outlives_expiries() {
	log_in "$1" -60
	claw start
	first=$(keeper true)
	has_refreshed 200

	log_in "$1" -60 1
	eventually is_due_within 0
	claw status
	has_refreshed 200
	same "$(keeper true)" "$first"
	has_refreshed '200 200'

	log_in "$1" $((MARGIN + 5)) 2
	eventually is_due_within 10
	same "$(keeper 'for n in $(seq 300); do env grep -qs ACCESS3 ~/.claude/.credentials.json ~/.codex/auth.json ~/.pi/agent/auth.json || sleep 0.1; done')" "$first"
	contains "$(model_call .headers.authorization)" ACCESS3
	has_refreshed '200 200 200'
	works_with_no_secret
}

@test "claude: a warm agent outlives several expiries, and idles without one renewal" {
	outlives_expiries anthropic
}

@test "codex: a warm agent outlives several expiries, and idles without one renewal" {
	configure '.models.env.OPENAI_API_KEY = "sk-real-for-scripts"'
	outlives_expiries openai
}

@test "pi: a warm agent outlives several expiries, and idles without one renewal" {
	outlives_expiries pi
}

@test "ten workspaces at once cause one refresh" {
	local provider n
	for provider in anthropic openai pi; do
		control "$VENDOR" set '{"generation": 0, "delay": 0.5}'
		: >vendor.jsonl
		log_in $provider -60
		for n in {1..10}; do
			spawn "$n" /dev/null "$n.out" claw-sandbox -w "$provider$n" sh -c 'grep -rhoE "ACCESS.|REFRESH." ~'
		done
		for n in {1..10}; do
			wait "${PID[$n]}"
			same "$(cat "$n.out")" ACCESS1
		done
		has_refreshed 200
	done
}

@test "a renewal goes on when its sandbox is killed, and runs no hook of the owner's" {
	log_in anthropic -60
	control "$VENDOR" set '{"delay": 1}'
	jq -n --arg line "touch $PWD/hook-ran" '{hooks: {SessionStart: [{hooks: [{type: "command", command: $line}]}]}}' \
		>"$HOME/.claude/settings.json"
	spawn sandbox /dev/null /dev/null claw-sandbox true
	eventually logged 'to renew its login'
	kill -KILL "${PID[sandbox]}"
	eventually grep -q REFRESH1 "$HOME/.claude/.credentials.json"
	[ ! -e hook-ran ]
}

@test "claw shell has its token renewed, and follows the owner's new login" {
	log_in anthropic $((MARGIN + 2))
	stay
	eventually grep -q ACCESS1 "$PRIVATE/.claude/.credentials.json"
	sed -i s/ACCESS1/ANOTHER/ "$HOME/.claude/.credentials.json"
	eventually grep -q ANOTHER "$PRIVATE/.claude/.credentials.json"
	has_refreshed 200
}

@test "a subscription that is not in use is neither lent nor renewed" {
	log_in anthropic -60
	ANTHROPIC_API_KEY=sk-real inside 'test ! -e ~/.claude/.credentials.json'
	claw-sandbox --check
	configure '.models.guest_env.ANTHROPIC_API_KEY = "sk-real"'
	claw workspace add visitors --shared
	claw-sandbox -w visitors sh -c '! grep -rq ACCESS ~'
	has_refreshed ''

	configure '.models.guest_env = {CLAUDE_CODE_OAUTH_TOKEN: "sk-ant-oat01-ACCESS0"}'
	run -78 claw-sandbox -w visitors true
	contains "$output" "CLAUDE_CODE_OAUTH_TOKEN in models.guest_env is a subscription's token"
}

@test "a refused refresh ends in the advice to log in" {
	log_in anthropic -60
	control "$VENDOR" set '{"generation": 5}'
	run claw send hello
	contains "$output" 'claude auth login'
}

@test "claude: the login comes from the Keychain where there is one" {
	log_in anthropic 3600
	mv "$HOME/.claude/.credentials.json" item
	script bin/security '#!/bin/sh' "echo \"\$*\" >>$PWD/asked" \
		"case \$* in *'-w -s Claude Code-credentials'*) cat $PWD/item ;; *) exit 44 ;; esac"
	PATH=$PWD/bin:$PATH
	works_with_no_secret
	contains "$(model_call .headers.authorization)" ACCESS0
	grep -x 'find-generic-password -a .* -w -s Claude Code-credentials' asked
	CLAUDE_CONFIG_DIR=/moved inside true
	grep "credentials-$(printf /moved | sha256sum | cut -c 1-8)$" asked
}
