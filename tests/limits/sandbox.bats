# shellcheck disable=SC2016 # lines for jq and for other shells
load trial
load lib/sandbox
load lib/schedule
load lib/telegram
load lib/vendor

setup() {
	common_setup
	use_bwrap
	claw workspace add main >/dev/null
}

# confined WORKSPACE VERB ARGUMENT...: the host's side of a sandbox's request.
confined() {
	CLAW_PREFIX=$BUILD CLAW_CONFINED=1 CLAW_WORKSPACE=$1 CLAW_DIRECTORY=$CLAW_HOME/workspaces/$1 \
		"${CAP[@]}" "$BUILD/libexec/claw/requests/$2" "${@:3}"
}

# The model's server is the sink, and the sandbox may reach both of its ports.
start_sink() {
	serve sink python3 "$BATS_TEST_DIRNAME/sink.py"
	read -r OPEN FULL <<<"$ADDRESS"
	configure ".models.env += {ANTHROPIC_API_KEY: \"dummy\", ANTHROPIC_BASE_URL: \"http://127.0.0.1:$OPEN\"}"
	claw network allow "127.0.0.1:$OPEN"
	claw network allow "127.0.0.1:$FULL"
	cp "$BATS_TEST_DIRNAME/client.py" "$WORKSPACE"
	ELAPSED=$WORKSPACE/elapsed use_timers stopped
}

# Runs the Python on standard input, in the sandbox.
client() {
	{
		echo "from client import *; OPEN, FULL = '127.0.0.1:$OPEN', '127.0.0.1:$FULL'"
		echo "MODEL = urlsplit(GATEWAY).path + '/v1/messages'"
		cat
	} >"$WORKSPACE/trial.py"
	"${CAP[@]}" claw-sandbox python3 trial.py
}

@test "a sandbox sends 1,000 MiB of files an hour" {
	use_timers
	truncate -s 100M "$WORKSPACE/large"
	for _ in {1..10}; do
		confined main notify --file large news
		rm -r "$QUEUE/files"
	done
	pass 3400
	run ! confined main notify --file large news
	contains "$output" '1000 MiB an hour'
	pass 200
	confined main notify --file large news
}

@test "a sandbox makes 100 tasks, each at most once a minute" {
	run -64 confined main task add --every 59s x
	for _ in {1..100}; do
		confined main task add --every 1m x
	done
	run -73 confined main task add --every 1m x
	contains "$output" 'limit of 100'
}

@test "a workspace has 200 network rules" {
	for port in {1..200}; do
		capped claw network deny "127.0.0.1:$port"
	done
	refuses 65 200 claw network deny 127.0.0.1:201
	same "$(claw network list | grep -c 127.0.0.1)" 200
}

@test "the owner is asked about a host 6 times an hour, by a workspace or by all shared ones" {
	start_telegram
	configure '.models.guest_env = {KEY: "dummy"}'
	claw workspace add --shared one
	claw workspace add --shared two
	claw start
	local port=0
	for name in main main main main main main one one one two two two; do
		port=$((port + 1))
		confined $name network allow "127.0.0.1:$port" &>/dev/null 3>&- &
		telegram press "$(telegram messages "{\"match\": \":$port\\\\b\", \"count\": 1}" | jq -c '{data: .[0].buttons[0].callback_data}')"
		eventually gone $!
	done
	for name in main one two; do
		run -75 confined $name network allow 127.0.0.1:99
		contains "$output" '6 times an hour'
	done
}

@test "a command that prints a key gets a minute" {
	start_sink
	mkdir "$HOME/.claude"
	echo '{"apiKeyHelper": "exec sleep 20"}' >"$HOME/.claude/settings.json"
	configure 'del(.models.env.ANTHROPIC_API_KEY)'
	client <<-'EOF'
		request = head(MODEL).replace(b"pad:", b"x-api-key:")
		assert "API key failed" in ends_between(connect(GATEWAY, request), 59, 61)
	EOF
	logged 'stopped after 60 s'
}

@test "renewing a token gets 45 s, and is then tried again" {
	mkdir begun "$HOME/.claude"
	script ./agent '#!/bin/sh' "touch '$PWD/begun/'\$\$; exec sleep 300"
	configure --arg path "$PWD/agent" '.models.anthropic.path = $path'
	log_in anthropic -60
	use_timers
	for try in 1 2; do
		launch sandbox claw-sandbox true
		eventually entries $try begun
		happens_between 38 46 gone "${PID[sandbox]}"
	done
}

@test "a request's head has 64 KiB and 200 fields, and a body 1 GiB or no limit" {
	start_sink
	client >statuses <<-'EOF'
		for url, target in (PROXY, f"http://{OPEN}/"), (GATEWAY, MODEL):
		    print(status(url, head(target, size=65536)), status(url, head(target, fields=200)),
		          status(url, head(target, size=65537)), status(url, head(target, fields=201)),
		          status(url, head(target, size=70000)[:-4], 300) in ("431", "closed"),
		          status(url, head(target, 1 << 30), 1024), status(url, head(target, 3 << 30), 3072))
	EOF
	same "$(xargs <statuses)" '200 200 431 431 True 200 200 200 200 431 431 True 200 413'
}

@test "the proxy has 256 connections, and the gateway 64" {
	start_sink
	client <<-'EOF'
		for url, target, most in (PROXY, f"http://{OPEN}/", 256), (GATEWAY, MODEL, 64):
		    held = [connect(url) for _ in range(most)]
		    assert {status(url, head(target)) for _ in range(1000)} == {"closed"}
		    held[-1].sendall(head(target))
		    assert " 200 " in answer(held[-1])
	EOF
}

@test "a head, a connection and a silence each have their time" {
	start_sink
	configure ".models.env.ANTHROPIC_BASE_URL = \"http://127.0.0.1:$FULL\""
	client <<-'EOF'
		def tunnel(to):
		    return connect(PROXY, f"CONNECT {to} HTTP/1.1\r\n\r\n".encode())
		assert not ends_between(connect(PROXY, b"POST http"), 9, 11)
		assert not ends_between(connect(GATEWAY, b"POST /"), 29, 31)
		assert "timed out" in ends_between(tunnel(FULL), 19, 21)
		assert " 502 " in ends_between(connect(GATEWAY, head(MODEL)), 14, 16)
		silent = tunnel(OPEN)
		assert " 200 " in answer(silent)
		assert not ends_between(silent, 3599, 3601)
		half = tunnel(OPEN)
		assert " 200 " in answer(half)
		half.shutdown(socket.SHUT_WR)
		assert not ends_between(half, 299, 301)
	EOF
}
