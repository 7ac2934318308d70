# What the runner makes of a driver's events, with a driver that emits whatever it is told to.
load lib/common
load lib/telegram

# A prompt that is a JSON array lists the events of its turn. Any other is echoed with its context.
setup() {
	common_setup
	start_telegram
	mkdir "$CLAW_HOME/drivers"
	cat >"$CLAW_HOME/drivers/puppet" <<-'EOF'
		#!/bin/sh
		exec jq -c --unbuffered '
			if .type == "answer" then {type: "done", text: "told \(.choice // .text)"}
			elif .session == "lost" then {type: "failed", cause: "session"}
			elif .type != "prompt" then empty
			elif .text[:2] == "[{" then .text | fromjson | .[]
			else {type: "session", id: "s1"}, {type: "done", text: "\(.context) \(.text)"} end'
	EOF
	chmod +x "$CLAW_HOME/drivers/puppet"
	configure '.models.provider = "puppet"'
}

lose_session() {
	mkdir -p "$CLAW_HOME/state/workspaces/main/sessions"
	echo lost >"$CLAW_HOME/state/workspaces/main/sessions/puppet"
}

volunteering() {
	jq -cn '[{type: "done", text: "begun"}, {type: "done", text: $ARGS.positional[], unprompted: true}]' \
		--args "$@"
}

@test "a question from a guest's turn never takes the owner's next message" {
	configure '.channels.telegram.allow = ["2002"]'
	claw start
	say '[{"type": "question", "id": "q", "text": "Which?", "choices": ["red", "blue"]}]' '{sender: 2002}'
	asked 'another chat'
	say 'a private word' && say blue
	contains "$(hear '^told')" 'told 1'
	hear 'Channel: telegram.* a private word'
}

@test "what is volunteered after claw send has ended goes to the owner" {
	claw start
	same "$(claw send "$(volunteering 'the build is green')")" begun
	hear '^the build is green$'
}

@test "what is volunteered after unattended work can be silent too" {
	claw start
	record telegram "$(volunteering NO_REPLY news)" '{source: "inject", kind: "prompt"}' | claw-queue put
	hear '^news$'
	same "$(posted)" $'begun\nnews'
}

@test "the output of ! waits for a turn of the conversation that ends well" {
	claw start
	say '!echo shown-$((6 * 7))'
	hear 'exit 0'
	claw task add --name aside --every 1h --isolated 'on its own'
	claw task run aside
	aside=$(hear 'not a live message')
	not contains "$aside" shown-42
	run -1 claw send '[{"type": "failed", "cause": "other"}]'
	lose_session
	contains "$(claw send next)" shown-42
	not contains "$(claw send again)" shown-42
}

@test "a turn that never reaches the agent leaves the session's facts alone" {
	claw send first
	printf '#!/no/such/shell\n' >"$CLAW_HOME/drivers/puppet"
	run -1 claw send second
	contains "$(claw last)" first
}

@test "a failure that the agent also said is shown once" {
	run -1 claw send '[{"type": "failed", "text": "no \u0070lums", "said": "no \u0070lums"}]'
	same "$(grep -c 'no plums' <<<"$output")" 1
}

@test "a lost session is reported even if the new one fails" {
	lose_session
	run -1 claw send '[{"type": "failed", "cause": "other"}]'
	contains "$output" 'could not be resumed'
}

# The driver answers "begun", and volunteers "news" once the file `go` is there.
use_tardy_driver() {
	cat >"$CLAW_HOME/drivers/puppet" <<-EOF
		#!/bin/sh
		read -r prompt && echo '{"type": "done", "text": "begun"}'
		until [ -e "$PWD/go" ]; do sleep 0.02; done
		echo '{"type": "done", "text": "news", "unprompted": true}' && touch "$PWD/told"
	EOF
}

@test "what is volunteered does not reach a guest who has since been revoked" {
	use_tardy_driver
	configure '.channels.telegram.allow = ["2002"]'
	claw start
	say hello '{sender: 2002}'
	hear begun
	claw pair revoke 2002
	touch go
	eventually test -e told
	say /last
	hear 'no answer yet'
	not contains "$(posted)" news
	hear 'kept in queue/failed'
	same "$(jq -r .message "$QUEUE"/failed/*)" news
}

@test "what is volunteered after claw chat has closed waits for the next one" {
	use_tardy_driver
	claw start
	same "$(claw chat <<<hello)" begun
	touch go
	eventually holds 1 "$QUEUE/outgoing/cli"
	same "$(claw chat </dev/null)" news
}

@test "a slash command that comes with a quote is a prompt, and has its context" {
	claw start
	say '/review this' '{reply_to_message: {text: "a plum"}}'
	hear 'Local time.*a plum.*/review this'
}

@test "what is volunteered brings its picture" {
	echo plum >"$(claw workspace add main)/late.png"
	claw start
	say "$(volunteering 'See ![this](late.png)')"
	hear '^See this$'
	calls sendDocument 1
}
