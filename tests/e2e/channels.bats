# What every chat channel does alike. A behaviour is written once, and lib/channels.bash adapts it.
# shellcheck disable=SC2153 # the adapters set the variables in capitals
load lib/common
load lib/agents
load lib/channels
load lib/sandbox

EVERY_CHANNEL='telegram discord whatsapp slack'

start() {
	local channel
	claw start
	for channel in "${!FAKE[@]}"; do
		"${channel}_ready"
	done
}

# texts [PATTERN]: what matches in the chats, joined by commas. A slow turn's preview is left out.
texts() {
	fake messages '{}' | jq -r '.[].text' | grep -o "${1:-echo: .*}" | paste -sd ,
}

shows_one_message() {
	same "$(shown | jq length)" 1
}

strangers_get_silence() {
	start
	utter hello "{sender: \"$OTHER\"}"
	utter /status "{sender: \"$OTHER\"}"
	act mention 'in a strange group' "{chat: \"$ROOM\", sender: \"$OTHER\"}"
	eventually logged "refused: $ROOM"
	utter mine
	chat=$(answer 'echo: mine' | jq .chat)
	eventually shows_one_message
	same "$(turns)" mine
	fake calls "{method: \"$TYPING\"}" | satisfies "all(.params | tostring | contains($chat))"
	logged "refused: $OTHER"
}

a_code_pairs() {
	start
	code=$(claw pair | grep -oE '\b[A-Z2-9]{4}-?[A-Z2-9]{4}\b' | head -n 1)
	utter "$code" "{sender: \"$OTHER\"}"
	answer '[Pp]aired'
	utter hello "{sender: \"$OTHER\"}"
	answer 'echo: hello'
	same "$(turns)" hello
}

a_reply_answers_its_question() {
	start
	utter hello
	answer 'echo: hello'
	spawn water /dev/null water claw ask 'Water plants?' yes no
	question=$(question Water)
	spawn wipe /dev/null wipe claw ask 'Wipe prod?' yes no
	question Wipe
	act quote yes "$question"
	answer 'Answered: yes'
	utter no
	eventually test -s wipe -a -s water
	same "$(cat water wipe | xargs)" 'yes no'
}

commands_skip_the_queue() {
	start
	utter 'fake:until never'
	eventually ran fake:until
	utter /help
	answer /resume
	utter /abort
	utter after
	answer 'echo: after'
	same "$(turns | paste -sd ,)" 'fake:until never,after'
}

approvals_are_relayed() {
	configure '.approvals = "ask"'
	start
	utter 'fake:ask make'
	act choose Allow "$(answer make)"
	answer 'allow.*echo: fake:ask make'
	utter 'fake:ask reboot'
	act choose Deny "$(answer reboot)"
	answer 'deny.*echo: fake:ask reboot'
}

answers_are_formatted_and_whole() {
	use_command "echo 'a **bold** word, and \`Vec<String>\`'; echo; seq -s ' ' 1500"
	start
	utter go
	act shows_bold bold "$(answer 'Vec<String>')"
	answer '\b1500\b'
	same "$(texts '[0-9]\+')" "$(seq -s , 1500)"
}

progress_shows_and_leaves_no_litter() {
	use_command "echo thinking; until [ -e $PWD/go ]; do sleep 0.05; done; echo finished"
	start
	utter go
	[ -z "$TYPING" ] || fake calls "{method: \"$TYPING\", count: 1}"
	[ -z "$PREVIEW" ] || fake messages '{match: "thinking", count: 1, progress: true}'
	touch go
	answer 'thinking.*finished'
	eventually shows_one_message
}

files_go_both_ways() {
	start
	act attach notes.txt plum 'read this'
	answer 'echo: read this'
	same "$(find "$CLAW_HOME/workspaces/main" -name '*notes.txt' -exec cat {} +)" plum
	printf pear >report.txt
	claw notify --file report.txt 'the report'
	local caption='the report'
	if [ "$CHANNEL" = slack ]; then # there the file follows its text
		answer "$caption"
		caption='^$'
	fi
	answer "$caption" | satisfies '.file // .files[0] | .name == "report.txt" and .data == "pear"'
}

speech_is_the_prompt() {
	configure '.transcribe = "cut -c 6- <"'
	start
	act speak 'OggS buy plums'
	answer 'echo: buy plums'
	same "$(turns)" 'buy plums'
	answer '🎤 buy plums'
}

quotes_reach_the_agent() {
	use_command "tee -a $PWD/prompts >/dev/null; echo the plum is ripe"
	start
	utter first
	act quote 'how ripe?' "$(answer 'the plum')"
	eventually grep -q 'how ripe?' prompts
	contains "$(cat prompts)" 'In reply to this'
	contains "$(cat prompts)" 'the plum is ripe'
}

a_group_has_its_own_conversation() {
	use_bwrap
	use_command 'cat >>heard; echo >>heard; echo "echo: $(xargs <heard)"'
	configure --arg id "$ROOM" ".channels.$CHANNEL.groups = [\$id] | .models.guest_env.KEY = \"a\""
	start
	utter private
	answer 'echo: private'
	utter 'small talk' "{chat: \"$ROOM\"}"
	act mention intruding "{chat: \"$ROOM\", sender: \"$OTHER\"}"
	act mention public "{chat: \"$ROOM\"}"
	same "$(answer public | jq -r .chat)" "$ROOM"
	same "$(texts)" 'echo: private,echo: public'
}

downtime_loses_nothing() {
	start
	utter one
	answer 'echo: one'
	claw stop
	utter two && utter three
	start
	answer 'echo: three'
	same "$(texts)" 'echo: one,echo: two,echo: three'
}

# While this channel takes nothing, the others are answered.
an_outage_is_its_own() {
	local down=$CHANNEL channel
	for channel in $EVERY_CHANNEL; do use "$channel"; done
	start
	use "$down"
	fake fault "{method: \"$SEND\", times: -1} + $1"
	utter stuck
	fake calls "{method: \"$SEND\", count: 1}"
	for channel in ${EVERY_CHANNEL/$down/}; do
		use "$channel"
		utter through
		answer 'echo: through'
	done
	use "$down"
	# It is still at its first try, though a slow turn may have tried a preview too.
	fake calls "{method: \"$SEND\"}" | satisfies 'map(.params) | length == (unique | length)'
	same "$(texts)" ''
}

setup() {
	common_setup
	[[ $BATS_TEST_DESCRIPTION != *:* ]] || use "${BATS_TEST_DESCRIPTION%%:*}"
}

@test "the channels and the terminal share a conversation, and each gets only its own answers" {
	use_claude
	for channel in $EVERY_CHANNEL; do use "$channel"; done
	start
	use telegram
	utter 'the word is plum'
	answer plum
	for channel in discord whatsapp slack; do
		use $channel
		utter "asked on $channel"
		answer "asked on $channel"
		contains "$(grep "asked on $channel" model.jsonl | tail -n 1)" 'the word is plum'
	done
	contains "$(claw send 'asked in the terminal')" 'asked in the terminal'
	contains "$(grep 'asked in the terminal' model.jsonl | tail -n 1)" 'the word is plum'
	for channel in $EVERY_CHANNEL; do
		use "$channel"
		eventually shows_one_message
	done
}

@test "answers that overlap return to where their questions came from" {
	for channel in $EVERY_CHANNEL; do use "$channel"; done
	start
	for channel in $EVERY_CHANNEL; do
		use "$channel"
		utter "fake:until $PWD/go #$channel"
	done
	eventually status_is '.queue | .running + .waiting == 4'
	touch go
	for channel in $EVERY_CHANNEL; do
		use "$channel"
		answer "#$channel"
		eventually shows_one_message
	done
}

@test "telegram: a stranger gets silence" { strangers_get_silence; }
@test "discord: a stranger gets silence" { strangers_get_silence; }
@test "whatsapp: a stranger gets silence" { strangers_get_silence; }
@test "slack: a stranger gets silence" { strangers_get_silence; }

@test "telegram: a code pairs a new owner" { a_code_pairs; }
@test "discord: a code pairs a new owner" { a_code_pairs; }
@test "whatsapp: a code pairs a new owner" { a_code_pairs; }
@test "slack: a code pairs a new owner" { a_code_pairs; }

@test "telegram: commands do not wait for a turn" { commands_skip_the_queue; }
@test "discord: commands do not wait for a turn" { commands_skip_the_queue; }
@test "whatsapp: commands do not wait for a turn" { commands_skip_the_queue; }
@test "slack: commands do not wait for a turn" { commands_skip_the_queue; }

@test "telegram: the owner allows and denies" { approvals_are_relayed; }
@test "discord: the owner allows and denies" { approvals_are_relayed; }
@test "whatsapp: the owner allows and denies" { approvals_are_relayed; }
@test "slack: the owner allows and denies" { approvals_are_relayed; }

@test "telegram: an answer is formatted, and whole" { answers_are_formatted_and_whole; }
@test "discord: an answer is formatted, and whole" { answers_are_formatted_and_whole; }
@test "whatsapp: an answer is formatted, and whole" { answers_are_formatted_and_whole; }
@test "slack: an answer is formatted, and whole" { answers_are_formatted_and_whole; }

@test "telegram: progress shows, and leaves no litter" { progress_shows_and_leaves_no_litter; }
@test "discord: progress shows, and leaves no litter" { progress_shows_and_leaves_no_litter; }
@test "whatsapp: progress shows, and leaves no litter" { progress_shows_and_leaves_no_litter; }
@test "slack: progress shows, and leaves no litter" { progress_shows_and_leaves_no_litter; }

@test "telegram: files go both ways" { files_go_both_ways; }
@test "discord: files go both ways" { files_go_both_ways; }
@test "whatsapp: files go both ways" { files_go_both_ways; }
@test "slack: files go both ways" { files_go_both_ways; }

@test "telegram: speech is the prompt" { speech_is_the_prompt; }
@test "discord: speech is the prompt" { speech_is_the_prompt; }
@test "whatsapp: speech is the prompt" { speech_is_the_prompt; }
@test "slack: speech is the prompt" { speech_is_the_prompt; }

@test "telegram: a quote reaches the agent" { quotes_reach_the_agent; }
@test "discord: a quote reaches the agent" { quotes_reach_the_agent; }
@test "whatsapp: a quote reaches the agent" { quotes_reach_the_agent; }
@test "slack: a quote reaches the agent" { quotes_reach_the_agent; }

@test "discord: a reply answers the question that it quotes" { a_reply_answers_its_question; }
@test "whatsapp: a reply answers the question that it quotes" { a_reply_answers_its_question; }
@test "slack: a reply answers the question that it quotes" { a_reply_answers_its_question; }

@test "telegram: a group has its own conversation" { a_group_has_its_own_conversation; }
@test "discord: a group has its own conversation" { a_group_has_its_own_conversation; }
@test "whatsapp: a group has its own conversation" { a_group_has_its_own_conversation; }
@test "slack: a group has its own conversation" { a_group_has_its_own_conversation; }

@test "telegram: what came during downtime is answered once" { downtime_loses_nothing; }
@test "discord: what came during downtime is answered once" { downtime_loses_nothing; }
@test "whatsapp: what came during downtime is answered once" { downtime_loses_nothing; }
@test "slack: what came during downtime is answered once" { downtime_loses_nothing; }

@test "telegram: a platform that hangs holds up no other" { an_outage_is_its_own '{hang: true}'; }
@test "discord: a platform that hangs holds up no other" { an_outage_is_its_own '{hang: true}'; }
@test "whatsapp: a platform that hangs holds up no other" { an_outage_is_its_own '{hang: true}'; }
@test "slack: a platform that hangs holds up no other" { an_outage_is_its_own '{hang: true}'; }

@test "telegram: a rate limit holds up no other" { an_outage_is_its_own '{status: 429, retry_after: 600}'; }
@test "discord: a rate limit holds up no other" { an_outage_is_its_own '{status: 429, retry_after: 600}'; }
@test "whatsapp: a rate limit holds up no other" { an_outage_is_its_own '{status: 429, retry_after: 600}'; }
@test "slack: a rate limit holds up no other" { an_outage_is_its_own '{status: 429, retry_after: 600}'; }
