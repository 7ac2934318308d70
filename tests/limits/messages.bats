# shellcheck disable=SC2016 # Markdown, and lines for jq
load trial
load lib/channels
load lib/intake

# toy_says COUNT SIZE: the answer of an agent that streams one message, in that many pieces.
toy_says() {
	mkdir -p "$CLAW_HOME/drivers/toy"
	printf 'title Toy\ndriver acp\nprogram %s\n' "$FAKES/acp_agent.py" >"$CLAW_HOME/drivers/toy/manifest"
	claw provider toy >/dev/null
	capped claw send "stream $1 $2"
}

# parts CHANNEL: how many its standard input makes.
parts() {
	capped claw-format --channel "$1" | wc -l
}

# sent JQ-OBJECT: what the fake is sent for such a reply.
sent() {
	local before
	before=$(telegram messages | jq length)
	jq -cn "{channel: \"telegram\", message: \"m\"} + $1" | capped claw-send
	telegram messages | jq ".[$before:][]" >sent
}

@test "an answer over 4 MiB loses its earlier messages, and says so" {
	same "$(capped claw send 'fake:pages p 4 1000000' | cut -c 1-4 | xargs)" '#p.0 #p.1 #p.2 #p.3 echo'
	capped claw send 'fake:pages p 300 1000000' | cut -c 1-60 >answer
	same "$(xargs <answer)" '(More than 4 MiB of earlier text is left out.) echo: fake:pages p 300 1000000'
}

@test "a streamed message over 4 MiB is cut, and says so" {
	same "$(toy_says 40 100000 | wc -c)" 4000001
	contains "$(toy_says 3000 100000 | tail -c 100)" 'over 4 MiB'
	contains "$(toy_says 1 15000000 | tail -c 100)" "past claw's limit"
}

@test "a reply is split at each platform's size" {
	for limit in telegram=4096 whatsapp=16000 slack=4000 discord=2000; do
		same "$(repeat "${limit#*=}" | parts "${limit%=*}")" 1
		same "$(repeat $((${limit#*=} + 1)) | parts "${limit%=*}")" 2
		same "$(repeat $((${limit#*=} * 500)) | parts "${limit%=*}")" 500
	done
	same "$(jq -nj '"😀" * 2049' | parts telegram) $(jq -nj '"😀" * 2000' | parts discord)" '2 1'
}

@test "past 8 parts or 200,000 bytes a reply is a file" {
	start_telegram
	sent '{message: ("x" * 8 * 4096)}'
	gives sent 'map(.text | length)' "$(jq -nc '[range(8) | 4096]')"
	sent '{message: ("a" + "\n" * 199997 + "b")}'
	gives sent 'map(.file.size)' '[null]'
	for size in $((8 * 4096 + 1)) $((8 * MIB)); do
		sent "{message: (\"x\" * $size)}"
		gives sent 'map(.file.size)' "[null,$size]"
	done
	sent '{message: ("a" + "\n" * 199999 + "b")}'
	gives sent 'map(.file.size)' '[null,200001]'
}

@test "past 25 buttons, or 64 bytes in one, they are text" {
	start_telegram
	sent '{buttons: [range(25) | {label: "b\(.)", data: ("d" * 64)}]}'
	gives sent 'map(.buttons | length)' '[25]'
	for buttons in 'range(26) | {data: "d\(.)"}' '{data: ("d" * 65)}' 'range(2000) | {data: "d\(.)"}'; do
		sent "{buttons: [$buttons, {label: \"last\", data: \"one\"}]}"
		gives sent '[(map(.buttons | length) | add), last.text[-9:]]' '[0,"last: one"]'
	done
}

@test "an agent's TOML nests 64 deep" {
	configure '.sandbox.runtime = "bwrap" | .models += {provider: "openai", env: {OPENAI_API_KEY: "dummy"}}'
	mkdir "$HOME/.codex"
	around 'a = ' 64 "$(repeat 64 ']')" '[' >"$HOME/.codex/config.toml"
	capped claw-sandbox true
	around 'a = ' 500000 '' '[' >"$HOME/.codex/config.toml"
	refuses 78 'mistake of syntax' claw-sandbox true
}

@test "lists are indented 8 levels, and a table has 24 columns" {
	jq -nr 'range(12) | ("  " * . // "") + "- item"' | capped claw-format --channel telegram >list
	gives list '.[0].plain // .[0].text | split("\n") | [length, (map(match("^\\s*").length) | unique | length)]' '[12,9]'
	table() {
		jq -nr --argjson n "$1" '"|h" * $n, "|-" * $n, "|c" * $n + "end"' | capped claw-format --channel telegram | jq -j .text
	}
	not contains "$(table 24)" '|h|h'
	contains "$(table 25)" '|h|h'
	contains "$(table 500000 | tail -c 50)" cend
}

@test "256 parts join into one turn, and the rest into others" {
	start_telegram
	use_timers stopped
	steer burst '{messages: [range(900) | {text: ("x" * 4096)}]}'
	launch records claw-tg-recv --no-keep
	all_confirmed
	pass 2
	got 'map(.message | length / 4096 | floor)' '[256,256,256,132]'
}

@test "the next part is awaited for 1 s, 1.5 s or 0.2 s, and a forward joins a comment within 2 s" {
	local forward='forward_origin: {type: "hidden_user", sender_user_name: "Bo"}'
	start_telegram
	use_timers stopped
	launch records claw-tg-recv --no-keep
	say "$(repeat 3499)"
	got length 1
	say "$(repeat 3500)"
	happens_between 1.4 1.6 records_give length 2
	document a '{media_group_id: "G"}'
	happens_between 0.9 1.1 records_give length 3
	say comment '{date: 1700000000}'
	say near "{date: 1700000002, $forward}"
	happens_between 0.15 0.25 records_give length 5
	say comment '{date: 1700000010}'
	say far "{date: 1700000013, $forward}"
	happens_between 0.9 1.1 records_give length 7
	got '.[3:] | map(has("amends"))' '[false,true,false,false]'
}

@test "a reaction is told from an edit for the last 256 messages" {
	start_telegram
	steer burst '{messages: [range(2000) | {text: "old"}]}'
	telegram burst "$(jq -cn '{messages: [range(257) | {text: "new"}]}')" >said
	steer edit "{message: $(jq '.[1]' said)}"
	steer edit "{message: $(jq '.[0]' said)}"
	launch records claw-tg-recv --no-keep
	got '.[2257:] | map(.messageId)' '["2001"]'
}

@test "WhatsApp's encrypted edits are read for the last 1,000 messages" {
	start_whatsapp_server
	wa_link
	receive claw-wa-recv --no-keep
	for n in {0..1000}; do
		whatsapp say '{"id": "3A'"$n"'", "content": {"conversation": "m", "messageContextInfo": {"messageSecret": "c2VjcmV0"}}}'
	done >/dev/null
	whatsapp edit '{"id": "3A1", "text": "read", "secret": "c2VjcmV0"}'
	whatsapp edit '{"id": "3A0", "text": "unread", "secret": "c2VjcmV0"}'
	WITHIN=100 got '.[1001:] | map(.message[:13])' '["read","I cannot read"]'
}

@test "a webhook's request has 1 MiB and 10 s, with 128 at once" {
	local port=20999 secret fd
	start_telegram
	configure ".channels.telegram += {webhook_url: \"https://claw.test/\", webhook_listen: \"$port\"}"
	use_timers stopped
	launch records claw-hook-recv
	secret=$(calls setWebhook 1 | jq -r last.params.secret_token)
	post() {
		around '{"my_chat_member": {}' $(($1 - 23)) '}' ' ' | curl -s -o /dev/null -w '%{http_code}' "${@:2}" \
			-H "X-Telegram-Bot-Api-Secret-Token: $secret" --data-binary @- "127.0.0.1:$port/telegram-webhook"
	}
	same "$(post "$MIB") $(post $((MIB + 1))) $(post "$FAR")" '200 413 413'
	run ! post "$FAR" -H 'Transfer-Encoding: chunked'
	for _ in {1..127}; do
		exec {fd}<>/dev/tcp/127.0.0.1/$port
	done
	same "$(post 100)" 200
	for _ in {1..100}; do
		exec {fd}<>/dev/tcp/127.0.0.1/$port
	done
	: "$fd"
	accepts() {
		same "$(post 100 -m 1)" 200
	}
	happens_between 9 11 accepts
}

@test "a Discord event over 64 MiB causes a reconnection" {
	start_discord
	launch records claw-dc-recv --no-keep
	dc_connected
	for size in $((64 * MIB - 200)) "$FAR"; do
		around '{"op": 99, "d": "' "$size" '"}' | curl -sS -H 'Content-Type: application/json' --data-binary @- "$DISCORD/_/payload" || true
		dc_say "after $size"
		eventually grep -q "after $size" records
		dc_calls resume | jq length >>resumes
	done
	same "$(xargs <resumes)" '0 1'
}
