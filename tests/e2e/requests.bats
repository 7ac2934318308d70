# claw notify, on the host and through a sandbox's request queue.
# shellcheck disable=SC2016 # the sandbox's shell expands these
load lib/common
load lib/telegram

setup() {
	common_setup
	start_telegram
	configure '.sandbox.runtime = "bwrap" | .models.guest_env = {KEY: "dummy"}'
	MAIN=$(claw workspace add main)
	REQUESTS=$CLAW_HOME/state/workspaces/main/requests
}

inside() {
	claw-sandbox sh -c "$1"
}

# Keeps what is queued from being sent, as a busy sender would.
hold_sender() {
	mkdir -p "$QUEUE/outgoing"
	exec 8<"$QUEUE/outgoing"
	flock 8
}

queued() {
	jq -r "$1" "$QUEUE"/outgoing/telegram/new/*.json
}

# A copy of claw that has one more verb, `probe`, which runs this on the host.
add_verb() {
	make -s -C "$TESTS/.." B="$BUILD" install PREFIX="$PWD/prefix"
	printf '#!/bin/sh\n%s\n' "$1" >prefix/libexec/claw/requests/probe
	chmod +x prefix/libexec/claw/requests/probe
	PATH=$PWD/prefix/bin:$PATH
}

serve_requests() {
	"$BUILD/libexec/claw/serve-requests" main
}

@test "notify delivers with nothing running, and runs no waiting turn" {
	record telegram waiting | claw-queue put incoming
	claw notify backup '$(done)'
	echo piped | claw notify
	claw notify -- --file
	claw notify '- a list'
	same "$(posted | head -n 3)" $'backup $(done)\npiped\n--file'
	hear 'a list'
	same "$(turns)" ''
	holds 1 "$QUEUE/incoming"
}

@test "notify copies its files, and queues nothing if one is wrong" {
	hold_sender
	echo one >'a b.txt'
	echo two >c.txt
	mkfifo pipe
	truncate -s 101M large
	run -66 claw notify --file c.txt --file missing
	run -66 claw notify --file pipe
	run -66 claw notify --file large
	contains "$output" '100 MiB'
	run -64 claw notify --flie c.txt
	run -64 claw notify --file
	run -64 claw notify ' '
	same "$(find "$QUEUE" -type f)" ''
	claw notify --file 'a b.txt' the report --file=c.txt
	rm 'a b.txt' c.txt
	same "$(queued .message)" 'the report'
	same "$(queued '.files[].path' | xargs -d '\n' cat)" $'one\ntwo'
}

@test "with no owner, notify says where the message waits" {
	configure 'del(.channels)'
	run -0 claw notify hello
	contains "$output" 'claw chat'
	holds 1 "$QUEUE/outgoing/cli"
}

@test "a sandbox sends text and a file, with busybox alone" {
	mkdir "$MAIN/tools" "$MAIN/deep"
	for tool in sh mkdir mv rm cat sleep; do
		ln -s "$(command -v busybox)" "$MAIN/tools/$tool"
	done
	echo figures >"$MAIN/report.txt"
	inside 'claw=$(command -v claw) PATH=$PWD/tools; cd deep
		echo "from stdin" | sh "$claw" notify && sh "$claw" notify --file ../report.txt'
	hear 'from stdin'
	calls sendDocument 1
	same "$(find "$REQUESTS" -mindepth 2)" ''
}

@test "a request goes to the chat of the turn, or else the workspace's own" {
	configure '.channels.telegram += {allow: [2002], groups: [-5]}'
	use_command 'claw notify "$(cat)"'
	hold_sender
	record telegram one '{chatId: -5, threadId: 7, senderId: 1001, group: true}' | claw-run-agent
	record telegram two '{chatId: 2002, senderId: 2002}' | claw-run-agent
	claw-sandbox -w guest-telegram-2002 env CLAW_WORKSPACE=main claw notify three
	run -64 claw-sandbox -w guest-telegram-2002 claw notify --chat 1001 four
	same "$(queued '"\(.message) \(.chatId) \(.threadId)"')" $'one -5 7\ntwo 2002 null\nthree 2002 null'
}

@test "a turn that a crash cut short no longer says where requests go" {
	use_command 'touch begun; sleep 600'
	record cli hello '{chatId: "a-terminal"}' | claw-queue put incoming
	spawn runner /dev/null /dev/null claw-run-agent -q
	eventually test -e "$MAIN/begun"
	kill -KILL "${PID[runner]}"
	eventually flock -n "$CLAW_HOME/state/workspaces/main/lock" true
	inside 'claw notify later'
	same "$(posted)" later
}

@test "a shared workspace asks only where an owner can answer, and never for their private words" {
	configure '.channels.telegram += {allow: [2002], groups: [-5]}'
	use_command cat
	hold_sender
	record telegram hi '{chatId: 2002, senderId: 2002}' | claw-run-agent
	record telegram hi '{chatId: -5, senderId: 2002, group: true}' | claw-run-agent
	claw workspace add --shared club
	run -77 claw-sandbox -w guest-telegram-2002 claw ask --timeout 1 Tea? yes no
	contains "$output" 'ask in your reply'
	run -77 claw-sandbox -w club claw ask --timeout 1 Password?
	run -1 claw-sandbox -w club claw ask --timeout 1 Deploy? yes no
	run -1 claw-sandbox -w group-telegram--5 claw ask --timeout 1 Name?
	same "$(queued '"\(.message) \(.chatId)"')" $'Deploy? null\nName? -5'
}

@test "a revoked guest's agent reaches nobody, and least of all the owner" {
	configure '.channels.telegram.allow = [2002]'
	use_command cat
	hold_sender
	record telegram hi '{chatId: 2002, senderId: 2002}' | claw-run-agent
	claw pair revoke 2002
	for request in 'notify hello' 'ask --timeout 1 Password?' 'task add --every 1h hello'; do
		run -77 claw-sandbox -w guest-telegram-2002 sh -c "claw $request"
		contains "$output" 'no longer'
	done
	holds 0 "$QUEUE/outgoing" "$CLAW_HOME/tasks"
}

@test "a sandbox hears nothing of what the sender says of other messages" {
	mkdir -p "$QUEUE/outgoing/telegram/new"
	echo broken >"$QUEUE/outgoing/telegram/new/private.json"
	spawn asking /dev/null answer claw-sandbox claw ask Colour?
	asked Colour
	pipeline claw claw-tg-recv claw-run-agent claw-send
	say green
	wait "${PID[asking]}"
	same "$(cat asking.err)" ''
}

@test "a sandbox asks a question and adds a task, as AGENTS.md teaches" {
	contains "$(inside 'claw task add --cron "0 9 * * 1-5" --name brief hello && claw task list')" brief
	inside 'claw task add --every 2h again && claw task add --at 17:00 once && claw task cancel brief'
	pipeline claw claw-tg-recv claw-run-agent claw-send
	spawn asking /dev/null answer claw-sandbox claw ask 'Which colour?'
	asked 'Which colour'
	say green
	wait "${PID[asking]}"
	same "$(cat answer)" green
}

@test "a sandbox does not wait for the question of another in its workspace" {
	spawn asking /dev/null answer claw-sandbox sh -c \
		'touch ready; until [ -e go ]; do sleep 0.02; done; claw ask Colour?'
	eventually test -e "$MAIN/ready"
	kill -STOP "${PID[asking]}"
	touch "$MAIN/go"
	eventually compgen -G "$REQUESTS/new/*"
	run timeout -k 1 20 claw-sandbox true
	kill -CONT "${PID[asking]}"
	same "$status" 0
	hear Colour
}

@test "a file outside the workspace is refused, by path or by link" {
	hold_sender
	echo secret >secret
	mkdir "$MAIN-2" && cp secret "$MAIN-2"
	ln -s "$PWD/secret" "$MAIN/link"
	ln -s "$PWD" "$MAIN/folder"
	claw mount add --write secret
	not inside "ln '$PWD/secret' hard"
	claw mount rm secret
	mkfifo "$MAIN/pipe"
	for path in "$PWD/secret" ../../settings.json "$MAIN-2/secret" link folder/secret hard pipe notes; do
		run -66 claw-sandbox claw notify --file "$path"
		contains "$output" "cannot send $path"
	done
	same "$(find "$QUEUE" -type f)" ''
}

@test "a folder that turns into a link while it is read gives nothing outside" {
	hold_sender
	mkdir outside "$MAIN/real"
	echo secret >outside/file
	echo plain >"$MAIN/real/file"
	ln -s "$PWD/outside" "$MAIN/link"
	spawn swap /dev/null /dev/null python3 -c 'import os, sys
os.chdir(sys.argv[1])
while True:
    for name in "real", "link":
        os.rename(name, "it")
        os.rename("it", name)' "$MAIN"
	inside 'for n in $(seq 40); do claw notify --file it/file 2>/dev/null; done; claw notify --file SOUL.md'
	[ -n "$(queued '.files[].path')" ]
	nowhere secret "$QUEUE"
}

@test "a verb gets its words and input exactly, and its output and status come back" {
	add_verb 'printf "[%s]" "$CLAW_WORKSPACE$CLAW_CONFINED" "$@" "$(cat)"; echo oops >&2; exit 3'
	run -3 --separate-stderr inside 'echo input | claw probe "" "a
b" "\$(x) %s" -'
	same "$output" $'[main1][][a\nb][$(x) %s][-][input]'
	same "${stderr:-}" oops
	run -64 inside 'claw ../settings get channels'
	run -64 inside 'claw pair'
	run -65 inside 'head -c 2000000 /dev/zero | claw notify'
	contains "$output" '1 MiB'
}

@test "a slow request holds up no other, and ends with its client" {
	add_verb "echo \$\$ >'$MAIN/pid'; exec sleep 600"
	for signal in TERM KILL; do
		rm -f "$MAIN/pid"
		inside 'claw probe & until [ -s pid ]; do sleep 0.02; done
			claw notify '"$signal; kill -s $signal"' $!; wait'
		hear $signal
		eventually gone "$(cat "$MAIN/pid")"
	done
}

@test "whatever is put in the queue, the server clears it and touches nothing outside" {
	mkdir -p outside "$REQUESTS"/new/tree/deep "$REQUESTS"/waiting/{short,planted}
	printf '%s\0' 2 / notify outside >outside/request
	ln -s "$PWD/outside/request" "$REQUESTS/new/link"
	mkfifo "$REQUESTS/new/pipe"
	printf '%s\0' 5 / notify >"$REQUESTS/new/short"
	: >"$REQUESTS/new/.empty"
	ln -s "$PWD/outside" "$REQUESTS/waiting/linked"
	ln -s "$PWD/outside/made" "$REQUESTS/waiting/planted/stderr"
	printf '%s\0' 1 / unknown | tee "$REQUESTS"/new/{linked,planted} >/dev/null
	serve_requests
	same "$(ls -A "$REQUESTS/new")" ''
	same "$(cat "$REQUESTS"/waiting/{short,planted}/status)" $'65\n64'
	rmdir "$REQUESTS/new" && ln -s "$PWD/outside" "$REQUESTS/new"
	serve_requests
	same "$(ls outside)" request
	same "$(posted)" ''
}

@test "requests are limited at once, and by the minute across servers" {
	add_verb "echo >>'$PWD/ran'"
	mkdir -p "$REQUESTS/new"
	for round in {1..9}; do
		mkdir -p "$REQUESTS/waiting/$round"-{10..29}
		printf '%s\0' 1 / probe | tee "$REQUESTS/new/$round"-{10..29} >/dev/null
		prefix/libexec/claw/serve-requests main
	done
	same "$(wc -l <ran)" 120
	grep -q 'at once' "$REQUESTS/waiting/1-29/stderr"
	grep -q 'a minute' "$REQUESTS/waiting/9-10/stderr"
}
