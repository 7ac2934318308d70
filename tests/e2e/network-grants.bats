# claw network: what the owner allows, denies and opens.
# shellcheck disable=SC2016 # the lines are for the shell inside
load lib/common
load lib/sandbox
load lib/network
load lib/telegram

setup() {
	common_setup
	use_bwrap
	start_networks
}

# reaches HOST PORT: from the sandbox that stays.
reaches() {
	tell "$(plain_tcp "$1" "$2") >answer" || return 2
	same "$(cat "$WORKSPACE/answer")" 'echo hi'
}

@test "a grant opens plain TCP at the owner's own address in a running sandbox, until it is denied" {
	stay
	for host in localhost "$LAN" nas.lan printer.lan "$NEIGHBOUR" site.example; do
		not reaches "$host" 7000
		[[ $host == *:* ]] && spelt=[$host] || spelt=$host
		claw network allow "$spelt:7000"
		eventually reaches "$host" 7000
	done
	tell 'curl -sS --noproxy "*" https://site.example'
	grep -qx world stay.out
	contains "$(get localhost:8080)" 'not a public address'
	claw workspace add other
	not claw-sandbox -w other sh -c "$(plain_tcp localhost 7000)"

	tell '(echo held; sleep 600) | { busybox nc localhost 7000; echo cut; } & true'
	eventually grep -q 'echo held' stay.out
	claw network deny 127.0.0.1
	eventually grep -qx cut stay.out
	not reaches localhost 7000
	reaches nas.lan 7000
	claw network allow localhost:7000
	eventually reaches 127.0.0.1 7000
}

@test "allow returns only once a running sandbox has the port" {
	stay
	kill -STOP "${PID[stay]}"
	(sleep 1 && touch resumed && kill -CONT "${PID[stay]}") 3>&- &
	claw network allow localhost:7000
	[ -e resumed ]
	reaches localhost 7000
}

@test "a name opens only the private addresses that it had when it was allowed" {
	same "$(claw network allow NAS.lan.)" "allow nas.lan ($LAN)"
	claw network allow other.example
	claw network allow '*.example'
	same "$(inside 'curl -sS nas.lan:8080 https://nas.lan | xargs')" 'world world'
	printf '127.0.0.1 nas.lan other.example new.example\n' >hosts
	for host in nas.lan other.example new.example; do
		contains "$(get $host)" 'not a public address'
	done
}

@test "allowlist, for one workspace or for all, reaches only what is listed" {
	claw workspace add strict
	claw network -w strict mode allowlist
	contains "$(claw-sandbox -w strict curl -sS site.example)" 'claw network -w strict allow site.example:80'
	same "$(get site.example)" world
	contains "$(CLAW_WORKSPACE=strict claw network list)" allowlist

	configure '.sandbox.network = "allowlist"'
	claw network allow '*.site.example'
	claw network allow http://other.example:8080/page
	same "$(inside 'curl -sS www.site.example other.example:8080 | xargs')" 'world world'
	for host in site.example other.example "$PUBLIC"; do
		contains "$(get "$host")" "not on this workspace's list"
	done
	same "$(claw network list | grep -v ^model)" $'mode  allowlist\nallow *.site.example\nallow other.example:8080'
	same "$(claw network list --json | jq -c '[.mode, .rules[1].port]')" '["allowlist",8080]'

	claw network mode host
	same "$(get localhost)" desk
	same "$(claw network mode default)" 'mode  allowlist'
}

@test "deny blocks a public host, by name or by address" {
	claw network deny site.example
	contains "$(get site.example)" 'is denied'
	same "$(get other.example)" world
	claw network deny "$PUBLIC"
	contains "$(get other.example)" 'is denied'
	claw network deny "$LAN"
	claw network allow nas.lan
	same "$(get nas.lan)" world
	claw network deny "$LAN"
	contains "$(get nas.lan)" 'is denied'
}

@test "mistakes are refused, and broken rules open nothing" {
	for words in 'allow' 'allow localhost' 'allow a:0' 'allow a:65536' 'allow a/b' 'allow -x' 'open x' \
		'mode open' '-w absent list' 'list -w'; do
		# shellcheck disable=SC2086
		run -64 claw network $words
	done
	claw network allow localhost:7000
	stay
	claw network mode host
	echo '{' >"$CLAW_HOME/state/workspaces/main/network/rules.json"
	eventually not reaches localhost 7000
	tell true
	run -78 get localhost
	contains "$output" 'rules.json is no list of network rules'
}

@test "a model address in the settings needs no grant, even under allowlist" {
	configure '.sandbox.network = "allowlist" | .models.env += {OLLAMA_HOST: "127.0.0.1:8080",
		OPENAI_BASE_URL: "http://nas.lan:8080/", APP_BASE_URL: "http://localhost:7000"} | del(.models.env.OPENAI_API_KEY)'
	same "$(inside 'curl -sS "$OLLAMA_HOST" "$OPENAI_BASE_URL" | xargs')" 'desk world'
	not inside "$(plain_tcp localhost 7000)"
	contains "$(claw network list)" 'model nas.lan:8080'
}

@test "the owner's denial closes a model's address" {
	configure '.models.env.OLLAMA_HOST = "nas.lan:8080"'
	for denied in nas.lan:8080 nas.lan "$LAN"; do
		rm -f "$CLAW_HOME/state/workspaces/main/network/rules.json"
		claw network deny "$denied"
		contains "$(get nas.lan:8080)" 'is denied'
	done
}

@test "open leads the owner to a server inside" {
	spawn open /dev/null open.out claw network open 5173 15173
	eventually grep -q http://localhost:15173 open.out
	run ! "${ON_MACHINE[@]}" curl -sS localhost:15173
	grep -q 'nothing in the workspace main listens on port 5173' open.err
	stay
	tell 'echo preview >index.html; busybox httpd -p 127.0.0.1:5173'
	same "$("${ON_MACHINE[@]}" curl -sS localhost:15173)" preview
	run -7 "${IN_WORLD[@]}" curl -sS 192.168.77.1:15173
	run -69 claw network open 8080
}

# The fake is on the test's own loopback, so the stages that talk to it run there.
start_chat() {
	start_telegram
	pipeline claw 'claw-tg-recv -q'
	pipeline runner 'claw-run-agent -q'
	pipeline sender 'claw-send -q'
}

# Presses a button of the last question.
choose() {
	telegram press "$(telegram messages '{"match": "May the"}' |
		jq -c --arg text "$1" '.[-1].buttons[] | select(.text == $text) | {data: .callback_data}')"
}

@test "many refusals give the owner one button, which allows it" {
	start_chat
	inside 'curl -sS 169.254.169.254 metadata.example 100.100.100.200; for n in 1 2 3; do curl -sS nas.lan:8080; done; for n in 3 4 5 6; do curl -sS 192.168.77.$n; done'
	contains "$(hear 'May the workspace')" "$LAN"
	choose Allow
	eventually get -f nas.lan:8080
	same "$(posted | grep -c 'May the')" 1
}

@test "the agent can ask for a host, and is not heard again once it is denied" {
	start_chat
	spawn asking /dev/null answer claw-sandbox sh -c "claw network allow localhost:7000 && $(plain_tcp localhost 7000)"
	hear localhost:7000
	choose Allow
	wait "${PID[asking]}"
	contains "$(cat answer)" 'echo hi'

	spawn asking /dev/null answer claw-sandbox claw network allow nas.lan
	hear nas.lan
	choose Deny
	wait "${PID[asking]}" || denied=$?
	same "$denied" 77
	run -77 claw-sandbox claw network allow nas.lan:22
	run -64 claw-sandbox claw network mode host
	contains "$(claw-sandbox claw network list)" 'deny  nas.lan'
	same "$(posted | grep -c 'May the')" 2
}
