load lib/common
load lib/discord
load lib/schedule

setup() {
	common_setup
	STATE=$CLAW_HOME/state/channels/discord
	[[ $BATS_TEST_DESCRIPTION == *TLS* ]] || start_discord
}

receive() {
	spawn recv /dev/null /dev/null sh -c 'exec claw-dc-recv >>records'
	dc_connected
}

# stop [SIGNAL]: what it printed counts as taken.
stop() {
	kill "-${1:-TERM}" "${PID[recv]}"
	wait "${PID[recv]}" || true
	rm -rf "$QUEUE/spool"
	discord close
}

received() {
	same "$(jq -r .message records | paste -sd ' ')" "$1"
}

count() {
	dc_calls "$1" | jq length
}

session_saved() {
	satisfies .session "$STATE/cursor.json"
}

allow_channel() {
	configure --arg id "$DC_CHANNEL" '.channels.discord.groups = [$id]'
}

start_with_tls() {
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=fake \
		-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem
	cat key.pem cert.pem >both.pem
	start_discord --certificate both.pem
}

# edit FILE FILTER, in the receiver's state.
edit() {
	jq "$2" "$STATE/$1" >edited && mv edited "$STATE/$1"
}

@test "discord.js works against the fake, which refuses what Discord refuses" {
	discord gateway '{"heartbeat_interval": 1000, "answer_within": 30}'
	spawn client /dev/null /dev/null node "$TESTS/clients/discord.mjs" "$DISCORD" "$DC_TOKEN"
	dc_calls setCommands 1
	dc_say hello '{files: [{name: "a.txt", base64: ("plum" | @base64)}]}'
	dc_messages '^heard hello$' | satisfies '.[0].files[0].data == "plum"'
	dc_say long
	dc_hear 'refused with 50035'
	discord answer "{\"interaction\": $(discord press '{"label": "Yes"}')}" | satisfies '.type == 6'
	discord answer "{\"interaction\": $(discord slash '{"name": "ping"}')}" | satisfies '.type == 4'
	discord close '{"code": 4000}'
	dc_say "<@$DC_BOT> again" "{chat: \"$DC_CHANNEL\"}"
	dc_hear 'heard @claw_bot again'
	dc_calls resume 1
	dc_calls heartbeat 1
}

@test "a message becomes a record, a first start replays nothing, and bots are not heard" {
	dc_say 'from before'
	receive
	dc_say beep "{author: {id: \"$DC_OWNER\", bot: true}}"
	dc_say pinned '{type: 6}'
	dc_say 'price is $(echo 5) <@ "ok"'
	eventually received 'price is $(echo 5) <@ "ok"'
	same "$(jq -r '[.channel, .chatId, .sender, .senderId] | join(" ")' records)" \
		"discord $DC_OWNER_CHAT Ann $DC_OWNER"
	satisfies '.timestamp / 1000 - now | fabs < 60' records
	satisfies '. == {username: "claw_bot", applicationId: "800000000000004243"}' "$STATE/account.json"
}

@test "it works over TLS with HTTP/2 on offer, past a huge event, and checks the certificate" {
	start_with_tls
	discord crowd '{"members": 20000}'
	spawn recv /dev/null /dev/null claw-dc-recv
	eventually logged certificate
	stop
	SSL_CERT_FILE=$PWD/cert.pem claw start
	dc_say secure
	dc_hear 'echo: secure'
}

@test "TLS trusts the system's directory of certificates, and its bundle" {
	same "$(curl-config --ca)" /etc/ssl/certs/ca-certificates.crt || skip 'another layout'
	unshare -m true || skip 'cannot mount'
	start_with_tls
	mkdir directory bundle
	cp cert.pem "directory/$(openssl x509 -hash -noout -in cert.pem).0"
	cp /etc/ssl/certs/ca-certificates.crt directory
	cp cert.pem bundle/ca-certificates.crt
	for store in directory bundle; do
		record discord $store |
			timeout 20 unshare -m sh -c "mount --bind $store /etc/ssl/certs && exec claw-send"
	done
	same "$(dc_hear '' | xargs)" 'directory bundle'
}

@test "it goes through a proxy" {
	serve proxy python3 "$FAKES/proxy.py"
	http_proxy=$ADDRESS receive
	dc_say tunnelled
	eventually received tunnelled
	contains "$(cat proxy.err)" "CONNECT ${DISCORD#http://}"
}

@test "heartbeats carry the sequence, and an unanswered one ends in a resume" {
	receive
	eventually session_saved
	# Only now, as a heartbeat that was late during the login would cost a second login.
	discord gateway '{"heartbeat_interval": 500}'
	discord close
	dc_calls resume 1
	dc_calls heartbeat $(($(count heartbeat) + 2)) | satisfies '.[-1].params >= 2'
	before=$(count resume)
	discord fault '{"method": "heartbeat", "hang": true}'
	dc_calls resume $((before + 1))
	dc_say alive
	eventually received alive
	same "$(count identify)" 1
}

@test "between heartbeats it sleeps, and one that Discord asks for goes at once" {
	discord gateway '{"heartbeat_interval": 3600000}'
	receive
	[ ! -d /proc/self ] || WITHIN=15 eventually stays_asleep "${PID[recv]}" 3
	discord payload '{"op": 1}'
	dc_calls heartbeat 1
}

@test "each kind of drop is resumed, with what was missed, and leaks no descriptor" {
	receive
	n=0
	for drop in 'close {}' 'close {"code":1001}' 'close {"code":4000}' 'close {"code":4001}' \
		'close {"code":4002}' 'close {"code":4008}' 'payload {"op":7}' 'payload {"op":9,"d":true}'; do
		discord "${drop% *}" "${drop#* }"
		dc_say $((++n))
		dc_calls resume $n
		eventually received "$(seq -s ' ' $n)"
		[ $n != 2 ] || before=$(find "/proc/${PID[recv]}/fd" -lname 'socket:*' | wc -l)
	done
	[ "$(find "/proc/${PID[recv]}/fd" -lname 'socket:*' | wc -l)" -le "$before" ]
	same "$(count identify)" 1
}

@test "a payload with no sequence number leaves the last one standing" {
	receive
	dc_say one
	eventually received one
	discord payload '{"op": 0, "d": {}}'
	discord close '{"code": 4000}'
	dc_calls resume 1 | satisfies '.[0].params.seq == 3'
}

@test "a gateway that is out of reach for a moment costs no session" {
	receive
	discord fault '{"method": "connect", "status": 503, "times": 4}'
	discord close
	dc_calls resume 1
	same "$(count identify)" 1
}

@test "a session that Discord has ended is not resumed" {
	receive
	n=0
	for code in 4003 4005 4007 4009; do
		discord close "{\"code\": $code}"
		dc_say $((++n))
		eventually received "$(seq -s ' ' $n)"
	done
	same "$(count identify) $(count resume)" '5 0'
}

@test "a resume that keeps failing gives way to a new session, ever more slowly" {
	receive
	discord fault '{"method": "resume", "close": 0, "times": -1}'
	discord close
	dc_say patient
	eventually received patient
	dc_calls resume | satisfies 'length == 3 and .[2].at - .[1].at > 0.5'
	same "$(count identify)" 2
}

@test "a fatal code is exit 78, and the delay before the next login outlasts the process" {
	discord fault '{"method": "identify", "close": 4014, "times": -1}'
	run -78 claw-dc-recv
	contains "$output" 'Privileged Gateway Intents'
	edit login.json '.failures = 7'
	spawn recv /dev/null /dev/null claw-dc-recv
	eventually status_is '.channels.discord.detail | test("Intents.*next try is in 5 min")'
	same "$(count identify) $(jq .count "$STATE/login.json")" '1 1'
}

@test "each of the other fatal codes ends it after one login" {
	for code in 4004 4010 4011 4012 4013; do
		discord fault "{\"method\": \"identify\", \"close\": $code}"
		run -78 timeout 20 claw-dc-recv
		rm "$STATE/login.json"
	done
	same "$(count identify)" 5
}

@test "a receiver that keeps logging in is paced" {
	receive
	stop
	edit login.json '.count = 50'
	discord expire
	spawn recv /dev/null /dev/null claw-dc-recv
	eventually status_is '.channels.discord.detail | test("after 50 logins")'
	same "$(count identify)" 1
}

@test "the last of the token's logins are left unused" {
	discord gateway '{"identifies_left": 3}'
	spawn recv /dev/null /dev/null claw-dc-recv
	eventually status_is '.channels.discord.detail | test("nearly used")'
	same "$(count connect)" 0
}

@test "a refused token is exit 78 and is stored nowhere, and a new one is picked up" {
	claw start
	discord token '{"token": "second.token-for-the-discord-fake"}'
	eventually status_is '.channels.discord | .state == "stopped" and (.detail | test("the token"))'
	run -78 env DISCORD_BOT_TOKEN=a-wrong.token-for-the-discord-fake claw-dc-recv
	dc_say meanwhile
	configure '.channels.discord.bot_token = "second.token-for-the-discord-fake"'
	dc_hear 'echo: meanwhile'
	nowhere token-for-the "$CLAW_HOME/logs" "$CLAW_HOME/state" "$QUEUE"
}

@test "faults on the way in are outlasted" {
	discord fault '{"method": "getGateway", "status": 502}'
	discord fault '{"method": "connect", "status": 503}'
	discord fault '{"method": "createDM", "status": 429, "retry_after": 0.2}'
	discord fault '{"method": "getMessages", "reset": "after"}'
	receive
	dc_say patient
	eventually received patient
	logged 'refused (HTTP/1.1 503'
}

@test "a proxy's 401 is not taken for a refused token" {
	discord fault '{"method": "getGateway", "status": 401, "html": true}'
	receive
	logged "401 (not Discord's JSON)"
}

@test "a restart resumes the session, and costs no login" {
	receive
	dc_say one
	eventually received one
	eventually session_saved
	stop KILL
	dc_say two
	receive
	dc_say three
	eventually received 'one two three'
	same "$(count identify)" 1
}

@test "what was sent while it was down comes once, in order and ahead of live messages" {
	receive
	dc_say 0
	eventually received 0
	stop
	discord expire
	for n in $(seq 105); do discord say "{\"text\": \"$n\"}" >/dev/null; done
	dc_say intruder "{sender: \"$DC_STRANGER\"}"
	discord fault '{"method": "getMessages", "delay": 1, "times": 2}'
	before=$(count getMessages)
	receive
	dc_calls getMessages $((before + 1))
	dc_say 106
	dc_calls getMessages $((before + 2))
	dc_say 107
	eventually received "$(seq -s ' ' 0 107)"
}

@test "a crash in the middle of catching up loses and repeats nothing" {
	allow_channel
	# With no direct chat to read, both calls to getMessages are the channel's.
	discord fault '{"method": "createDM", "status": 400, "times": -1}'
	receive
	stop
	discord expire
	chat="\"chat\": \"$DC_CHANNEL\""
	for n in $(seq 102); do discord say "{\"text\": \"<@$DC_BOT> $n\", $chat}" >/dev/null; done
	discord fault '{"method": "getMessages", "skip": 1, "hang": true}'
	receive
	eventually received "$(seq -s ' ' 100)"
	dc_say "<@$DC_BOT> 103" "{$chat}"
	dc_say direct
	eventually received "$(seq -s ' ' 100) direct"
	stop KILL
	receive
	eventually received "$(seq -s ' ' 100) direct 101 102 103"
}

@test "a full disk loses nothing once there is room" {
	mkdir "$QUEUE"
	mount -t tmpfs -o size=256k tmpfs "$QUEUE" || skip 'cannot mount a small disk'
	not cp /dev/zero "$QUEUE/ballast"
	receive
	dc_say one && dc_say two
	eventually logged 'cannot store a message'
	rm "$QUEUE/ballast"
	eventually received 'one two'
	umount -l "$QUEUE"
}

@test "in a server it hears mentions, replies and threads, and explains a hidden message" {
	allow_channel
	receive
	here="chat: \"$DC_CHANNEL\""
	dc_say 'small talk' "{$here}"
	dc_say "<@!$DC_BOT> greet <@$DC_STRANGER>" "{$here}"
	record discord earlier "{chatId: \"$DC_CHANNEL\"}" | claw-send
	dc_say why "{$here, reply_to: $(dc_messages earlier | jq '.[0].id')}"
	eventually received 'greet @Ann why'
	dc_say "<@$DC_BOT> aside" "{chat: $(discord thread)}"
	eventually received 'greet @Ann why aside'
	dc_say "<@&$DC_BOT_ROLE> unseen" "{$here}"
	eventually grep -q 'not my role' records
	jq -se --arg channel "$DC_CHANNEL" 'all(.group and .addressed) and .[3].kind == "notice" and
		(.[1].quote | del(.id)) == {text: "earlier", sender: "claw_bot"} and
		map(.parentId) == [null, null, $channel, null]' records
}

@test "forwards and what it cannot read are marked" {
	receive
	dc_say '' '{message_snapshots: [{message: {content: "/abort"}}], message_reference: {type: 1}}'
	dc_say '' '{hologram: {}}'
	eventually jq -se 'map(select(.forwarded).message) == ["/abort"] and any(.message | test("cannot read"))' records
}

@test "an attachment is fetched without the token" {
	receive
	dc_say look '{files: [{name: "a.txt", base64: ("plum" | @base64)}]}'
	eventually received look
	same "$(cat "$(jq -r '.files[0].path' records)")" plum
	dc_calls download | satisfies 'map(.params.authorization) == [null]'
	dc_say again "{reply_to: $(jq .messageId records)}"
	eventually received 'look again'
	same "$(jq -r '.quote.text // empty' records)" look
}

@test "slash commands and buttons are acknowledged before they run, and a stranger's are not" {
	discord gateway '{"answer_within": 30}'
	mkdir "$CLAW_HOME/commands"
	for name in deploy Odd.Name; do
		printf '#!/bin/sh\n# usage: /%s\n# %0200d\n' $name 0 >"$CLAW_HOME/commands/$name"
		chmod +x "$CLAW_HOME/commands/$name"
	done
	receive
	dc_calls setCommands 1 | satisfies '.[0].status == 200'
	discord slash "{\"name\": \"deploy\", \"sender\": \"$DC_STRANGER\"}"
	discord answer "{\"interaction\": $(discord slash '{"name": "deploy", "text": "a b"}')}" |
		satisfies '.type == 4'
	record discord pick '{buttons: [{label: "Three", data: "/resume 3"}]}' | claw-send
	discord answer "{\"interaction\": $(discord press '{"label": "Three"}')}" | satisfies '.type == 6'
	eventually received '/deploy a b /resume 3'
	jq -se 'map(.kind) == [null, "button"]' records
	same "$(count callback)" 2
}
