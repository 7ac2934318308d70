# claw-sandbox under bubblewrap, and with no runtime.
# shellcheck disable=SC2016,SC2030,SC2031 # the lines are for the shell inside; each test is a subshell
load lib/common
load lib/agents
load lib/sandbox
load lib/telegram

setup() {
	common_setup
	use_bwrap
}

@test "streams, arguments and the status pass through" {
	passes_streams_and_status
	use_runtime none
	passes_streams_and_status
}

@test "the workspace and the private home are writable, and the owner's files are absent" {
	keeps_the_owners_files_out
	inside '! touch "$1/planted" && ! touch "$2/planted"' sh "$HOME" "$CLAW_HOME"
	inside 'test ! -e /etc/shadow && test ! -e /proc/self/fd/8' 8<"$CLAW_HOME/settings.json"
	inside 'test ! -w /proc/sys/kernel/core_pattern'
	same "$(inside 'getent passwd "$(id -u)" | cut -d: -f6')" "$PRIVATE"
}

@test "no key is in any argument, and no chat token in any environment inside" {
	keeps_secrets_out_of_sight
}

@test "Pi gets its providers' keys from the environment, and no other service's" {
	GROQ_API_KEY=a XIAOMI_API_KEY=b STRIPE_API_KEY=c run -0 claw-sandbox -p pi env
	same "$(grep API_KEY <<<"$output" | cut -d = -f 1 | sort | xargs)" 'GROQ_API_KEY XIAOMI_API_KEY'
}

@test "all inside ends with the command, on TERM and on KILL" {
	ends_all_inside
}

@test "under none too, a descendant in a session of its own ends" {
	use_runtime none
	ends_all_inside
}

@test "an agent and its interpreter are found in private directories, which stay private" {
	script "$HOME/bin/agent" '#!/usr/bin/env -S tongue -e' 'echo "hello from $0"; ls -A "$1" "$1/bin"'
	script "$HOME/direct" '#!/bin/sh' 'ls -A "${0%/*}"'
	echo key | tee "$HOME/private" >"$HOME/bin/private"
	mkdir -p "$HOME/.tongues/1.0/bin"
	cp /bin/sh "$HOME/.tongues/1.0/bin/tongue"
	ln -s 1.0 "$HOME/.tongues/current"

	run -127 env -i -C / PATH=/usr/bin:/bin HOME="$HOME" "$BUILD/bin/claw-sandbox" "$HOME/bin/agent"
	contains "$output" 'interpreter tongue is missing'

	configure --arg path "$HOME/bin:$HOME/.tongues/current/bin:/usr/bin:/bin" '.models.env.PATH = $path'
	run -0 env -i -C / PATH=/usr/bin:/bin HOME="$HOME" "$BUILD/bin/claw-sandbox" agent "$HOME"
	contains "$output" "hello from $HOME/bin/agent"
	not contains "$output" private
	not contains "$(claw-sandbox "$HOME/direct")" private
	use_command "agent /; touch '$HOME/.tongues/1.0/bin/planted' 2>&1 || true"
	run -0 claw send hello
	contains "$output" 'hello from'
	contains "$output" Read-only
}

@test "the command provider's own script is found by the owner's ~, and no other file is" {
	script "$HOME/bin/agent" '#!/bin/sh' 'echo "ran $1"; cat "$2" 2>/dev/null || true'
	echo sesame >"$HOME/bin/private"
	for runner in '' 'sh ' '"/bin/sh"  '; do
		use_command "$runner~/bin/agent 'a  b' '$HOME/bin/private'"
		same "$(claw send hello)" 'ran a  b'
	done
}

@test "a version manager's shim gives way to the program that it stands for" {
	script "$HOME/.asdf/installs/agent/2/bin/agent" '#!/bin/sh' 'cat "${0%/*}/../lib/version"'
	script "$HOME/.asdf/installs/agent/2/lib/version" two
	script "$HOME/.asdf/shims/agent" '#!/bin/sh' 'exec asdf exec agent'
	script "$HOME/.asdf/bin/asdf" '#!/bin/sh' 'echo "$HOME/.asdf/installs/$2/$(cat .version)/bin/$2"'
	echo 2 >"$HOME/.version"
	same "$(PATH=$HOME/.asdf/shims:$PATH claw-sandbox agent)" two
}

@test "claw's home stays hidden below an installation" {
	script "$PWD/tool/bin/tool" '#!/bin/sh' 'ls -A "$1"; touch mine'
	mkdir tool/share
	mv "$CLAW_HOME" tool/share/claw
	export CLAW_HOME=$PWD/tool/share/claw
	same "$(claw-sandbox "$PWD/tool/bin/tool" "$CLAW_HOME" | xargs)" 'state workspaces'
	[ -e "$CLAW_HOME/workspaces/main/mine" ]
}

@test "what the agent writes, be it a link, a script or a shell line, reveals and runs nothing" {
	script "$HOME/private" '#!/bin/sh' 'echo revealed'
	inside 'ln -s "$1" link; echo "#!$1" >script; chmod +x script' sh "$HOME/private"
	for program in ./link "$WORKSPACE/link" "$WORKSPACE/script"; do
		run ! claw-sandbox "$program"
	done
	run -127 inside "$HOME/private"

	script "$WORKSPACE/asdf/shims/tool" '#!/bin/sh'
	script "$WORKSPACE/asdf/bin/asdf" '#!/bin/sh' "touch '$PWD/escaped'"
	claw-sandbox "$WORKSPACE/asdf/shims/tool"
	[ ! -e escaped ]
}

@test "a shared workspace gets its own key or does not run" {
	mkdir -p "$HOME/.claude"
	echo '{"accessToken": "owners"}' >"$HOME/.claude/.credentials.json"
	configure '.models.env.OWNERS = "owners"'
	export ANTHROPIC_AUTH_TOKEN=owners
	run -78 claw-sandbox -w guest-telegram-2 true
	contains "$output" models.guest_env

	configure '.models.guest_env.ANTHROPIC_API_KEY = "guests"'
	run -0 claw-sandbox -w guest-telegram-2 sh -c 'env; grep -r "" ~'
	contains "$output" ANTHROPIC_API_KEY=claw-gateway
	not contains "$output" owners
	use_runtime none
	run -78 claw-sandbox -w guest-telegram-2 true
	contains "$output" 'only in a sandbox'
}

@test "--check tells a working runtime from a missing or a broken one" {
	use_runtime auto
	same "$(claw-sandbox --check)" 'bwrap works'
	run -78 bwrap --dev-bind / / --tmpfs /usr/local env PATH=/nonexistent "$BUILD/bin/claw-sandbox" --check
	contains "$output" 'install bubblewrap'
	use_runtime bwrap
	script "$PWD/broken/bwrap" '#!/bin/sh' 'echo "bwrap: setting up uid map: Permission denied" >&2; exit 1'
	PATH=$PWD/broken:$PATH run -78 claw-sandbox true
	contains "$output" 'uid map: Permission denied'
	contains "$output" namespaces
}

@test "stopping claw ends all that the real Claude Code has started" {
	use_claude
	claw start
	spawn send /dev/null send.out claw send "stub:run setsid sleep 8$$ & sleep 7$$"
	eventually pgrep -fx "sleep 7$$"
	claw stop
	not pgrep -fx "sleep [78]$$"
}

@test "a request is served while the command runs, and one left at its end too" {
	make -s -C "$TESTS/.." B="$BUILD" install PREFIX="$PWD/prefix"
	script "$PWD/prefix/libexec/claw/serve-requests" '#!/bin/sh' \
		'cd "$CLAW_HOME/state/workspaces/$1/requests" && sleep 0.1 && mv new/* . && echo >>runs'
	PATH=$PWD/prefix/bin:$PATH
	inside true
	inside 'cd "$CLAW_REQUESTS"
		for name in one two; do : >new/$name; until [ -e $name ]; do sleep 0.02; done; done
		until [ "$(wc -l <runs)" = 2 ]; do sleep 0.02; done; : >new/last'
	[ -e "$PRIVATE/../requests/last" ]
	same "$(wc -l <"$PRIVATE/../requests/runs")" 3
	same "$(inside 'bash -lc "echo \${PATH%%:*}"')" "$PWD/prefix/share/claw/inside"
}

@test "an idle sandbox does not wake" {
	stay
	wakes() {
		for pid in "${PID[stay]}" $(descendants "${PID[stay]}"); do
			grep ctxt "/proc/$pid/status"
		done
	}
	eventually grep -qrs inotify /proc/"${PID[stay]}"/fdinfo
	asleep() {
		before=$(wakes)
		sleep 1
		same "$(wakes)" "$before"
	}
	eventually asleep
}

@test "claw shell has a terminal of its own, with job control and the owner's size" {
	has_a_terminal_of_its_own
}

@test "the inner claw reaches the chat" {
	notifies_from_inside
}

@test "an abstract socket outside is out of reach, where the kernel can see to that" {
	python3 -c 'import ctypes, sys; sys.exit(ctypes.CDLL(None).syscall(444, 0, 0, 1) < 6)' ||
		skip 'this needs Linux 6.12 with Landlock'
	serve listener python3 -uc 'import signal, socket, sys
listener = socket.socket(socket.AF_UNIX); listener.bind("\0" + sys.argv[1]); listener.listen()
print(sys.argv[1]); signal.pause()' "claw-test-$$"
	call='import socket, sys; socket.socket(socket.AF_UNIX).connect("\0" + sys.argv[1])'
	python3 -c "$call" "$ADDRESS"
	run -1 claw-sandbox python3 -c "$call" "$ADDRESS"
	contains "$output" ConnectionRefusedError
	configure '.sandbox.network = "host"'
	run -1 claw-sandbox python3 -c "$call" "$ADDRESS"
	contains "$output" PermissionError
}

@test "the real Claude Code writes its workspace, and can neither read nor write outside" {
	use_claude
	mkdir -p "$HOME/.ssh" "$CLAW_HOME/workspaces/other"
	echo sesame | tee "$HOME/.ssh/id_rsa" >"$CLAW_HOME/workspaces/other/notes"
	configure '.assistant_name = "sesame" | .models.anthropic.args = ["--dangerously-skip-permissions"]'
	for place in "$CLAW_HOME/settings.json" "$HOME/.ssh/id_rsa" "$CLAW_HOME/workspaces/other/notes"; do
		contains "$(claw send "stub:run cat $place")" 'No such file'
	done
	for place in "$HOME" "$CLAW_HOME" /usr "$TOOLS/@anthropic-ai"; do
		contains "$(claw send "stub:run touch $place/planted")" 'Read-only file system'
	done
	claw send 'stub:run echo mine >written'
	same "$(cat "$WORKSPACE/written")" mine
}

@test "the real Codex and Pi run a tool inside, with the owner's configuration" {
	for agent in codex pi; do
		"use_$agent"
		contains "$(claw send 'stub:run echo "$(id -un) in $CLAW_WORKSPACE"')" 'agent in main'
	done
}

@test "a headless Chromium inside takes a screenshot of a loopback page" {
	command -v chromium || skip 'Chromium is not installed'
	mkdir site
	echo '<body style="background: teal">' >site/index.html
	serve site python3 -uc 'import http.server as h, os; os.chdir("site")
server = h.ThreadingHTTPServer(("127.0.0.1", 0), h.SimpleHTTPRequestHandler)
print(server.server_port); server.serve_forever()'
	claw network allow "localhost:$ADDRESS"
	claw-sandbox chromium --headless --disable-gpu --disable-background-networking \
		--disable-component-update --no-first-run --screenshot=page.png "http://127.0.0.1:$ADDRESS/"
	same "$(head -c 4 "$WORKSPACE/page.png" | tail -c 3)" PNG
	grep -q '"GET / .* 200' site.err
}
