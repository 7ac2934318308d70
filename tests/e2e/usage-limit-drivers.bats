# What each real agent's driver makes of its vendor's refusals.
load lib/common
load lib/agents
load lib/driver
load lib/vendor

# subscribe PROVIDER: with a plan that resets in two hours.
subscribe() {
	start_vendor
	log_in "$1" 3000
	RESETS=$(($(date +%s) + 7200))
	start_driver
}

# The second refusal too, as an agent may report only what has changed.
tells_the_reset() {
	control "$VENDOR" limit "{\"refuse\": \"plan\", \"resets\": $RESETS}"
	for _ in 1 2; do
		prompt hello
		failed_with quota
		same "$(field ".resets / 1000 - $RESETS | 0 <= . and . <= $1")" true
	done
}

tells_the_usage() {
	control "$VENDOR" limit "{\"used\": 42, \"resets\": $RESETS}"
	prompt hello
	next limits
	same "$(field '.windows | map([.length / 3600000, (.used | round)])')" '[[5,42],[168,7]]'
	same "$(field '.windows[0].resets')" "${RESETS}000"
	answered
}

# refused KIND CAUSE
refused() {
	control "$MODEL" limit "{\"refuse\": \"$1\"}"
	prompt hello
	failed_with "$2"
}

tells_refusals_apart() {
	start_driver
	refused credit credit
	refused login login
	refused rate quota
	same "$(field .resets)" null
}

@test "claude: a plan's usage and its reset" {
	subscribe anthropic
	tells_the_usage
	tells_the_reset 0
}

@test "codex: a plan's usage and its reset" {
	subscribe openai
	tells_the_usage
	tells_the_reset 0
}

@test "pi: a plan's reset, to the minute" {
	subscribe pi
	tells_the_reset 90
}

@test "claude: a key with no credit, a wrong key and a rate limit" {
	use_claude
	tells_refusals_apart
	configure 'del(.models.env.CLAUDE_CODE_MAX_RETRIES)'
	start_driver
	refused rate quota
	same "$(field '.resets / 1000 > now')" true
}

@test "codex: a key with no credit, a wrong key and a rate limit" {
	use_codex
	tells_refusals_apart
}

@test "pi: a key with no credit, a wrong key and a rate limit" {
	use_pi
	tells_refusals_apart
}
