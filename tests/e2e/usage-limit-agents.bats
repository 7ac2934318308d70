# The real agents outlast a usage limit in their sandbox, with a subscription.
load lib/common
load lib/sandbox
load lib/telegram
load lib/vendor

setup() {
	common_setup
	use_bwrap
	start_telegram
	start_vendor
	RESETS=$(($(date +%s) + 7200))
}

# account JQ-OBJECT
account() {
	control "$VENDOR" limit "$(jq -cn "{resets: $RESETS} + $1")"
}

# continues_a_cut_turn PROVIDER PROMPT: the limit comes after the prompt's tool has run.
continues_a_cut_turn() {
	log_in "$1" 3000
	account '{refuse: "plan", tools: true}'
	claw start
	say "$2"
	WITHIN=90 eventually hear 'has reached its usage limit until'
	say second
	eventually holds 2 "$QUEUE/incoming/new"
	claw restart
	account '{used: 42}'
	say '/limit now'
	WITHIN=90 eventually hear 'echo: second'
	hear 'echo: .*Your last turn was cut short'
	same "$(cat "$CLAW_HOME/workspaces/main/runs")" ran-42
	contains "$(model_call .body)" ran-42
}

TOOL='echo ran-$((6 * 7)) | tee -a runs'

@test "claude: a cut turn is continued after a restart, and /status shows the plan" {
	continues_a_cut_turn anthropic "stub:run $TOOL"
	say /status
	hear 'plan of anthropic: 42% of 5 h used, resets in .*; 7% of 7 d used'
}

@test "codex: a cut turn is continued after a restart, and /status shows the plan" {
	continues_a_cut_turn openai "stub:run $TOOL"
	say /status
	hear 'plan of openai: 42% of 5 h used, resets in .*; 7% of 7 d used'
}

@test "pi: a cut turn is continued after a restart" {
	continues_a_cut_turn pi "stub:tool bash {\"command\": \"$TOOL\"}"
}

@test "Codex and then Pi take over from Claude Code, which hears what it missed" {
	for provider in pi openai anthropic; do log_in $provider 3000; done
	configure '.models.fallback = ["openai"]'
	claw start
	claw send -n 'the cat is Biscuit'
	account '{refuse: "plan", api: "messages"}'
	same "$(claw send -n 'the dog is Rex')" 'echo: the dog is Rex'
	contains "$(model_call .url)" responses
	contains "$(model_call .body)" Biscuit
	hear 'Codex answers meanwhile'
	claw limit use pi
	claw send -n 'the fish is Wanda'
	contains "$(model_call .headers.originator)" pi
	contains "$(model_call .body)" Rex
	account '{}'
	claw limit now
	claw send -n back
	contains "$(model_call .url)" messages
	contains "$(model_call .body)" Wanda
}

@test "claude: a model of its own stands in for one that is spent" {
	log_in anthropic 3000
	configure '.models.fallback = ["anthropic:haiku"]'
	account '{refuse: "plan", model: "opus"}'
	same "$(claw send -n hello | tail -n 1 | grep -o 'hello$')" hello
	contains "$(model_call '.body | fromjson.model')" haiku
}
