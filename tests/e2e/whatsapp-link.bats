# The real Baileys, through the real bridge, against a loopback WhatsApp.
load lib/common
load lib/telegram
load lib/whatsapp

setup() {
	common_setup
	start_whatsapp_server
	STATE=$CLAW_HOME/$WA_STATE
}

bridge() {
	(cd "$STATE" && curl -sS --unix-socket bridge.sock "http://bridge$1" "${@:2}")
}

bridge_pid() {
	pgrep -f "$CLAW_HOME/whatsapp-bridge/bridge.js"
}

drawn() {
	contains "$(cat "$1")" "$(wa_qr | tr -d '\n' | qrencode -t ANSIUTF8 -m 2)"
}

scan() {
	whatsapp scan "$(wa_qr | jq -R '{qr: .}')"
}

# It ends with its stdin, so that is held open.
start_lone_bridge() {
	mkfifo silence
	spawn bridge silence /dev/null "$BUILD/libexec/claw/channels/whatsapp/bridge/run"
	exec 7>silence
}

move_home() {
	mv "$CLAW_HOME" "$1"
	CLAW_HOME=$1 STATE=$1/$WA_STATE
}

connected() {
	status_is '.channels.whatsapp.state == "ok"'
}

@test "login draws each QR code, and the link outlasts it; the backlog is answered in order" {
	configure 'del(.channels)'
	spawn login /dev/null login.out claw channels login whatsapp
	eventually wa_qr
	eventually drawn login.out
	stale=$(wa_qr)
	whatsapp refresh
	renewed() { [ "$(wa_qr)" != "$stale" ]; }
	eventually renewed
	eventually drawn login.out
	scan
	wait "${PID[login]}"
	contains "$(cat login.out)" 'linked to +15550999'
	eventually not bridge_pid

	wa_say one "{sender: \"$WA_ACCOUNT\"}"
	wa_say two "{sender: \"$WA_ACCOUNT\"}"
	claw start
	same "$(wa_hear echo 2)" $'❖ echo: one\n❖ echo: two'
	same "$(wa_calls register | jq length)" 1
	same "$(find "$STATE" -type f -perm /077)" ''
	nowhere 'privKey|<Buffer' "$CLAW_HOME/logs" -i
}

@test "claw start draws the QR code at a terminal, and nowhere else" {
	run -0 claw start
	eventually status_is '.channels.whatsapp.detail | test("claw channels login whatsapp")'
	same "$(wa_calls register)" '[]'
	claw stop
	spawn start /dev/null start.out python3 -c 'import pty; pty.spawn(["claw", "start"])'
	eventually grep -q 'scan this' start.out
	scan
	eventually grep -q 'is linked' start.out
	wa_say hello
	wa_hear '^echo: hello$'
}

@test "a pairing code links too" {
	claw start
	spawn login /dev/null login.out claw channels login whatsapp --code '+1 (555) 0999'
	eventually grep -q 'enter: ' login.out
	same "$(wa_calls companion_hello | jq -r '.[].jid')" "$WA_ACCOUNT"
	whatsapp enter_code "{\"code\": \"$(sed -n 's/.*enter: //p' login.out)\"}"
	wait "${PID[login]}"
	wa_say hello
	wa_hear '^echo: hello$'
}

@test "a bare pipeline works from a home too deep for a socket's path, and takes the bridge with it" {
	move_home "$PWD/$(printf 'long%.0s' {1..30})"
	wa_link
	pipeline chat claw-wa-recv claw-run-agent claw-send
	wa_say hello
	wa_hear '^echo: hello$'
	kill -9 "${PID[chat.1]}"
	eventually not bridge_pid
}

@test "contacts get no sign of life, and nothing of theirs is fetched or kept" {
	configure 'del(.channels.whatsapp.owners)'
	wa_link
	for n in 1 2 3 4 5; do
		wa_say 'a secret' "{sender: \"1555020$n\", file: {text: \"x\", kind: \"image\"}}"
	done
	wa_say '@Andy a secret' "{sender: \"$WA_ACCOUNT\", chat: \"15550201\"}"
	wa_say 'a secret' "{sender: \"$WA_ACCOUNT\", chat: \"15550206\", attrs: {sender_pn: \"$WA_ACCOUNT\"}}"
	wa_say '@Andy a secret' "{sender: \"15550202\", chat: \"$WA_GROUP\"}"
	wa_say mine "{sender: \"$WA_ACCOUNT\"}"
	claw start
	wa_hear 'echo: mine'
	same "$(turns)" mine
	same "$(wa_calls download)" '[]'
	same "$(whatsapp calls | jq -c '[.[] | select(.method | test("send|chatstate")) | .to] | unique')" \
		"[\"$WA_ACCOUNT\"]"
	wa_calls receipt | satisfies 'all(.type != "read")'
	wa_calls presence | satisfies 'all(.type == "unavailable")'
	eventually nowhere 'a secret' "$CLAW_HOME"
}

@test "disappearing messages are answered, and all that goes to that chat has its timer" {
	wa_link
	claw start
	wa_say '' '{content: {ephemeralMessage: {message: {extendedTextMessage:
		{text: "hush", contextInfo: {expiration: 86400}}}}}}'
	same "$(wa_heard 'echo: hush' | jq '.[0].timer')" 86400
	claw restart
	record whatsapp unasked | claw-queue put outgoing
	same "$(wa_heard unasked | jq '.[0].timer')" 86400
	wa_say loud
	same "$(wa_heard 'echo: loud' | jq '.[0].timer // 0')" 0
}

@test "files, places, contacts and quotes come in; reactions do not" {
	wa_link
	spawn recv /dev/null records claw-wa-recv
	wa_say 'read this' '{file: {text: "plum", name: "../notes.txt"}}'
	wa_say '' '{content: {reactionMessage: {key: {id: "3A1"}, text: "x"}}}'
	wa_say '' '{content: {locationMessage: {degreesLatitude: 48.5, degreesLongitude: 2.25, name: "Home"}}}'
	wa_say '' '{content: {contactMessage: {vcard: "BEGIN:VCARD\nVERSION:3.0\nN:;Bo;;;\nFN:Bo\nitem1.TEL;waid=1:+1 555\nitem2.ADR;type=HOME:;;1 Main St;Town\nPHOTO;BASE64:AAAA\n BBBB\nNOTE:call af\n ter six\nEND:VCARD"}}}'
	wa_say 'and this' '{context: {stanzaId: "3A1", quotedMessage: {imageMessage: {caption: "before"}}}}'
	wa_say tampered '{file: {text: "plum", damaged: true}}'
	eventually grep -q tampered records
	same "$(jq -r 'select(.kind != "notice") | .message' records | head -4)" \
		$'read this\n[Location: 48.500000, 2.250000; Home]\n[Contact: Bo, +1 555, ADR:;;1 Main St;Town, NOTE:call after six]\nand this'
	same "$(jq -r '.files[]?.path' records | xargs cat)" plum
	contains "$(jq -r '.quote.text // empty' records)" before
	contains "$(jq -r 'select(.kind == "notice") | .message' records)" 'cannot open all of the message'
}

@test "a file goes out as what it is" {
	wa_link
	claw start
	printf 'plum' >notes.txt
	printf '\377\330\377\340 a photo' >photo.jpg
	printf 'OggS%24sOpusHead' '' >speech.ogg
	for file in notes.txt photo.jpg speech.ogg; do
		claw notify --file "$file"
	done
	heard=$(wa_heard '' 3)
	same "$(jq -c 'map(.kind)' <<<"$heard")" '["document","image","voice"]'
	same "$(jq -c '.[0].file' <<<"$heard")" '{"name":"notes.txt","data":"plum"}'
	claw notify --file speech.ogg 'audio has no caption'
	same "$(wa_heard '' 5 | jq -c '.[3:] | [.[0].text, .[1].kind]')" '["audio has no caption","voice"]'
}

@test "in a group, a mention is answered with a quote" {
	configure --arg group "$WA_GROUP" '.channels.whatsapp.groups = [$group]'
	wa_link
	pipeline chat claw-wa-recv "jq -c --unbuffered '.message |= ascii_upcase'" claw-send
	wa_say 'among ourselves' "{chat: \"$WA_GROUP\"}"
	wa_say '@4200000000999 hello' \
		"{chat: \"$WA_GROUP\", id: \"3AB\", context: {mentionedJid: [\"4200000000999@lid\"]}}"
	same "$(wa_heard '' | jq -c 'map([.chat, .text, .reply_to])')" "[[\"$WA_GROUP\",\"HELLO\",\"3AB\"]]"
}

@test "a send counts only once WhatsApp takes it, and a restricted account is not pressed" {
	wa_link
	claw start
	whatsapp refuse '{"error": 500}'
	wa_say one
	wa_hear 'echo: one'
	same "$(wa_calls send | jq -c 'map(.id) | [length, (unique | length)]')" '[2,1]'
	whatsapp refuse '{"error": 463}'
	wa_say two
	eventually holds 1 "$QUEUE/failed"
	same "$(wa_hear "^echo: two" 0)" ""
	grep -q 'error 463' "$QUEUE"/failed/*.json
}

@test "a turn shows typing, and a message that has to wait is marked" {
	use_command "cat; cat '$PWD/release'"
	mkfifo release
	wa_link
	claw start
	wa_say one
	same "$(wa_calls chatstate 1 | jq -r '.[0].to')" "$WA_OWNER"
	wa_say two '{id: "3AB"}'
	same "$(wa_calls react 1 | jq -r '.[0].target')" 3AB
}

@test "a stranger's huge messages hold up nobody" {
	wa_link
	start_lone_bridge
	for n in 1 2 3 4; do
		jq -n "{sender: 1555020$n, text: (\"\\u0001\" * $((500000 * n)))}" |
			curl -sS --fail-with-body --data-binary @- "$WHATSAPP/_/say"
	done
	wa_say mine
	eventually holds 5 "$STATE/inbox"
	kill "$(bridge_pid)"
	claw start
	wa_hear 'echo: mine'
}

@test "damaged keys are reported, and not replaced" {
	wa_link
	truncate -s 100 "$STATE/keys/creds.json"
	claw start
	eventually status_is '.channels.whatsapp.detail | test("creds.json is damaged or unreadable$")'
	same "$(wc -c <"$STATE/keys/creds.json")" 100
}

@test "a dropped connection and an unknown stream error keep the link" {
	wa_link
	claw start
	for code in 503 500; do
		eventually connected
		logins=$(wa_calls active | jq length)
		whatsapp end "{\"code\": $code}"
		wa_say "after $code"
		wa_hear "echo: after $code"
		wa_calls active $((logins + 1))
	done
}

@test "a refused account and a rival on the same keys stop it, and keep the link" {
	wa_link
	for code in 403 440; do
		claw restart
		eventually connected
		whatsapp end "{\"code\": $code}"
		eventually status_is ".channels.whatsapp.detail | test(\"^disconnected.*$code\")"
	done
	same "$(wa_calls login | jq length)" 3
}

@test "a message that cannot be decrypted is answered when it comes again, and a status never" {
	wa_link
	claw start
	wa_say unread '{id: "3AB", garbled: true}'
	asked_again() { wa_calls receipt | satisfies 'any(.type == "retry" and .id == "3AB")'; }
	eventually asked_again
	wa_say 'my holiday' '{chat: "status@broadcast"}'
	wa_say read '{id: "3AB"}'
	same "$(wa_hear '')" 'echo: read'
}

@test "a phone that could not read an answer gets it again, even after a restart" {
	wa_link
	claw start
	wa_say hello
	id=$(wa_heard 'echo: hello' | jq '.[0].id')
	eventually holds 0 "$QUEUE/outgoing"
	claw restart
	wa_calls active 3
	whatsapp ask_again "{\"id\": $id}"
	same "$(wa_heard 'echo: hello' 2 | jq '.[1].id')" "$id"
}

@test "CLAW_WHATSAPP_VERSION is the version that the bridge claims" {
	CLAW_WHATSAPP_VERSION=2.3000.77 wa_link
	same "$(wa_calls login 1 | jq -r '.[0].version')" 2.3000.77
	CLAW_WHATSAPP_VERSION=latest run -69 claw channels login whatsapp
	contains "$output" 'CLAW_WHATSAPP_VERSION must be'
}

@test "a kill in the middle of saving keys leaves the link whole" {
	wa_link
	cat >crash.mjs <<-'EOF'
		import fs from "node:fs";
		const write = fs.writeFileSync;
		fs.writeFileSync = (path, text, options) => {
		  const [victim] = fs.readdirSync(process.env.VICTIMS);
		  if (!victim || !path.startsWith("keys/") || !text.includes(victim)) return write(path, text, options);
		  fs.rmSync(`${process.env.VICTIMS}/${victim}`);
		  write(path, text.slice(0, text.length / 2));
		  process.kill(process.pid, "SIGKILL");
		};
	EOF
	mkdir victims
	touch victims/noiseKey
	VICTIMS=$PWD/victims NODE_OPTIONS="--import $PWD/crash.mjs" claw start
	wa_say one
	wa_hear 'echo: one'
	eventually holds 0 "$QUEUE/outgoing"
	touch victims/_sessions
	wa_say two
	wa_hear 'echo: two'
	same "$(ls victims)" ''
	same "$(wa_calls login | jq length)" 4
	same "$(turns)" $'one\ntwo'
}

@test "what the bridge has acknowledged survives its death, with no receiver to hand it to" {
	wa_link
	start_lone_bridge
	wa_say kept '{file: {text: "plum", name: "notes.txt"}}'
	eventually holds 1 "$STATE/inbox"
	kill -9 "$(bridge_pid)"
	claw start
	wa_hear kept
	same "$(find "$CLAW_HOME/workspaces" -name '*notes.txt' -exec cat {} +)" plum
	eventually holds 0 "$STATE/inbox"
}

@test "being logged out shows in the status and is told once, and a reply waits for the new link" {
	start_telegram
	configure '.channels.enabled += ["telegram"]'
	wa_link
	claw start
	eventually connected
	whatsapp end '{"code": 401}'
	hear 'WhatsApp is logged out.*claw channels login whatsapp'
	eventually sh -c 'claw status | grep "whatsapp: trouble: logged out"'
	record whatsapp waiting | claw-queue put outgoing
	claw restart
	eventually status_is '.channels.whatsapp.detail | test("logged out")'
	wa_link
	wa_hear waiting
	same "$(posted | wc -l)" 1
}

@test "reset forgets the link, but not under a running receiver" {
	wa_link
	claw start
	eventually connected
	run -75 claw channels reset whatsapp
	claw stop
	claw channels reset WhatsApp
	claw start
	eventually status_is '.channels.whatsapp.detail | test("not linked")'
	same "$("$BUILD/libexec/claw/settings" get channels.whatsapp.owners)" +15550100
}

@test "an old Node is named, and the bridge is installed once from its lockfile" {
	mkdir tools
	printf '#!/bin/sh\necho 18.19.0\n' >tools/node
	printf '#!/bin/sh\necho "$*" >>"%s/npm.calls"\nln -s "%s" .\n' "$PWD" "$PWD/packages/node_modules" >tools/npm
	chmod +x tools/*
	PATH=$PWD/tools:$PATH run -78 claw-wa-recv -q
	contains "$output" 'needs Node 20.10 or later'
	contains "$output" 18.19.0

	mkdir -p packages/node_modules
	ln -s "$(readlink "$CLAW_HOME/whatsapp-bridge/node_modules")"/* packages/node_modules
	rm -r tools/node "$CLAW_HOME/whatsapp-bridge"
	PATH=$PWD/tools:$PATH
	wa_link
	claw channels login whatsapp
	same "$(cut -d ' ' -f 1,2 npm.calls)" 'ci --ignore-scripts'
	not grep -q '"resolved"' "$CLAW_HOME/whatsapp-bridge/package-lock.json"
}

@test "messages that arrive together keep their order" {
	wa_link
	spawn recv /dev/null records claw-wa-recv
	wa_say 0
	eventually test -s records
	kill -STOP "$(bridge_pid)"
	for n in $(seq 30); do
		wa_say "$n" "{sender: \"15550100\", attrs: (if $n % 3 == 0 then {addressing_mode: \"pn\"} else {} end)}"
	done
	kill -CONT "$(bridge_pid)"
	eventually sh -c '[ "$(wc -l <records)" -eq 31 ]'
	same "$(jq -r .message records | xargs)" "$(seq 0 30 | xargs)"
}
