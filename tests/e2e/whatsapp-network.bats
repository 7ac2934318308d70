# The real bridge's way to WhatsApp: a long backlog, and the owner's proxy.
load lib/common
load lib/whatsapp

setup() {
	common_setup
	start_whatsapp_server
}

received() {
	same "$(jq -r .message records)" "$1"
}

# How many tunnels the proxy has made to that URL's host.
tunnels() {
	grep -c "^CONNECT ${1#*://} " proxy.err
}

@test "a backlog of several batches arrives whole and in order" {
	wa_link
	eventually not pgrep -f "$CLAW_HOME/whatsapp-bridge/bridge.js"
	for n in {1..121}; do
		whatsapp say "{\"text\": \"$n\"}" >/dev/null
	done
	spawn recv /dev/null records claw-wa-recv
	eventually received "$(seq 121)"
}

@test "the connection, downloads and uploads all go through HTTPS_PROXY" {
	serve proxy python3 "$FAKES/proxy.py"
	export HTTPS_PROXY=${ADDRESS#http://} NO_PROXY=localhost,.example.org
	wa_link
	spawn recv /dev/null records claw-wa-recv
	wa_say look '{file: {text: "plum"}}'
	eventually received look
	same "$(tunnels "$WHATSAPP")" "$(whatsapp calls | jq 'map(select(.method | test("login|register"))) | length')"
	same "$(tunnels "$CLAW_WHATSAPP_MEDIA")" 1
	echo pear >out.txt
	claw notify --file out.txt
	same "$(wa_heard '' | jq -r '.[0].file.data')" pear
	# It may take several: Node drops a tunnel whose TLS greeting is answered as fast as on loopback.
	(($(tunnels "$CLAW_WHATSAPP_MEDIA") > 1))
}

@test "a proxy that the bridge cannot use is not passed by, unless no_proxy says so" {
	serve proxy python3 "$FAKES/proxy.py"
	socks=socks5://ann:hunter2@${ADDRESS#http://}
	ALL_PROXY=$socks run ! "$BUILD/libexec/claw/channels/whatsapp/bridge/run" </dev/null
	contains "$output" 'needs an HTTP proxy'
	not contains "$output" hunter2
	same "$(wa_calls register)" '[]'
	ALL_PROXY=$socks no_proxy='a.example, 127.0.0.1' wa_link
}
