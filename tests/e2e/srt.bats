# The runtime for macOS, as it runs on Linux with the same settings.
# shellcheck disable=SC2016 # the lines are for the shell inside
load lib/common
load lib/agents
load lib/sandbox
load lib/telegram
load lib/vendor

setup() {
	common_setup
	use_bwrap
	use_runtime srt
	mkdir "$CLAW_HOME/srt"
	ln -s "$TOOLS" "$CLAW_HOME/srt/node_modules"
}

serve_page() {
	mkdir site
	echo welcome >site/index.html
	serve site python3 -uc 'import http.server as h, os; os.chdir("site")
server = h.ThreadingHTTPServer(("127.0.0.1", 0), h.SimpleHTTPRequestHandler)
print(server.server_port); server.serve_forever()'
}

@test "srt: the tests run the version that claw installs" {
	pinned() {
		jq -e '.packages["node_modules/@anthropic-ai/sandbox-runtime"].integrity' "$1/package-lock.json"
	}
	installed=$(pinned "$BUILD/share/claw/srt")
	same "$(pinned "$TESTS/tools")" "$installed"
}

@test "srt: streams, arguments and the status pass through, and no key is in any argument" {
	passes_streams_and_status
	run -143 inside 'kill $$'
	configure '.models.env.OWN = "it'\''s\na $secret"'
	stay
	tell 'printf "%s\n" "$OWN" >seen'
	same "$(cat "$WORKSPACE/seen")" $'it\'s\na $secret'
	ps -eww -o args >arguments
	not grep -F '$secret' arguments
}

@test "srt: the owner's files are out of reach, and mounts keep their modes and hide their keys" {
	mkdir -p "$HOME"/{.ssh,read} "$HOME/write/[id]" "$CLAW_HOME/workspaces/other"
	git init -q "$HOME/write"
	echo sesame | tee "$HOME"/{.ssh/key,'write/[id]/.env'} >"$CLAW_HOME/workspaces/other/notes"
	claw mount add ~/read
	claw mount add --write ~/write
	inside 'cd "$1"; touch planted .claw/planted read/new; echo x >>write/.git/config
		! grep -rsq sesame . && touch write/new ~/new "$TMPDIR/new" && git init -q "$CLAW_FILES/own"' sh "$HOME"
	same "$(find "$HOME" -type f -name new -o -name planted | sort)" "$PRIVATE/new"$'\n'"$HOME/write/new"
	not grep -x x "$HOME/write/.git/config"
	same "$(ls "$CLAW_HOME/state/workspaces/main/srt")" ''
}

@test "srt: the only way out is the proxy, which obeys the owner's grants" {
	serve_page
	run ! claw-sandbox curl -sf "http://127.0.0.1:$ADDRESS/"
	contains "$(claw-sandbox curl -s "http://localhost:$ADDRESS/")" 'claw network'
	claw network allow "localhost:$ADDRESS"
	same "$(claw-sandbox curl -s "http://localhost:$ADDRESS/")" welcome
	same "$(claw-sandbox node -e "fetch('http://localhost:$ADDRESS/').then(r => r.text()).then(console.log)" 2>/dev/null)" welcome
	run ! claw-sandbox --offline curl -sf "http://localhost:$ADDRESS/"
	run inside '$GIT_SSH_COMMAND -V; eval "$GIT_SSH_COMMAND -p 2222 localhost"'
	contains "$output" 'claw network'
}

@test "srt: the three real agents run a tool, and the gateway keeps their keys" {
	start_vendor
	configure '.models.env += {ANTHROPIC_API_KEY: "sk-real-anthropic", OPENAI_API_KEY: "sk-real-openai"}'
	for provider in anthropic openai pi; do
		use_provider $provider
		works_with_no_secret
		contains "$(model_call .headers)" sk-real
	done
}

@test "srt: the inner claw reaches the chat, and all inside ends with the sandbox" {
	notifies_from_inside
	start_stubborn
	kill "${PID[stubborn]}"
	eventually not pgrep -fx "$STUBBORN"
}

@test "srt: a project's checkout is at its own path, and the owner's toolchain runs there" {
	git init -q ~/desk
	git -C ~/desk -c user.name=Ann -c user.email=ann@example.org commit -q --allow-empty -m first
	script ~/tools/bin/greet '#!/bin/sh' 'echo hello'
	claw workspace add work --project ~/desk
	PATH=~/tools/bin:$PATH run -0 claw-sandbox -w work sh -c \
		'test ! -e "$1/.git" && git config a.b c && echo "$(greet) $PWD $CLAW_PROJECT"' sh ~/desk
	checkout=$CLAW_HOME/state/workspaces/work/checkout
	same "$output" "hello $checkout $checkout"
	use_codex
	contains "$(claw send -w work 'stub:run pwd | tee made')" "$checkout"
	contains "$(claw diff -w work)" made
}

@test "srt: auto takes it where there is no other, but never for a shared workspace" {
	use_runtime auto
	# srt's own call of bwrap is the one that starts with --new-session.
	script "$PWD/mac/bwrap" '#!/bin/sh' "[ \"\$1\" != --json-status-fd ] && exec $(command -v bwrap) \"\$@\""
	for engine in podman docker; do
		script "$PWD/mac/$engine" '#!/bin/sh' 'exit 125'
	done
	same "$(PATH=$PWD/mac:$PATH claw-sandbox --check)" 'srt works'
	configure '.models.guest_env.ANTHROPIC_API_KEY = "guests"'
	PATH=$PWD/mac:$PATH run -78 claw-sandbox -w guest-telegram-2 true
	contains "$output" 'srt cannot limit'
}

@test "srt: it is refused if it does not confine files or the network, or cannot start" {
	rm "$CLAW_HOME/srt/node_modules"
	local srt=$CLAW_HOME/srt/node_modules/.bin/srt
	script "$srt" '#!/bin/sh' 'shift 3; exec "$@"'
	run -78 claw-sandbox touch "$PWD/ran"
	contains "$output" 'lets a read-only file be written'
	script "$srt" '#!/bin/sh' "proof='$CLAW_HOME/state/proof'; shift 3" \
		'exec bwrap --dev-bind / / --tmpfs "$proof" --ro-bind "$proof/read-only" "$proof/read-only" "$@"'
	run -78 claw-sandbox touch "$PWD/ran"
	contains "$output" 'reaches the ports of this machine'
	[ ! -e ran ]
	script "$srt" '#!/usr/bin/env no-node'
	run -78 claw-sandbox true
	contains "$output" 'needs Node 22.12'
}

@test "srt: setup installs it on a Mac, once" {
	rm -r "$CLAW_HOME/srt"
	script "$PWD/mac/uname" '#!/bin/sh' 'echo Darwin'
	script "$PWD/mac/npm" '#!/bin/sh' "echo \"\$1\" >>'$PWD/npm.log'; mkdir node_modules; ln -s '$TOOLS'/.bin '$TOOLS'/@anthropic-ai node_modules"
	for _ in 1 2; do
		contains "$(PATH=$PWD/mac:$PATH claw setup --provider anthropic --yes --no-start </dev/null)" 'srt works'
	done
	same "$(cat npm.log)" ci
}
