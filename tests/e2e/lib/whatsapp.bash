# WhatsApp, on a spare number whose owner is +15550100. Either fake takes the same controls.
# shellcheck disable=SC2034 # the tests use these variables
WA_OWNER=15550100@s.whatsapp.net
WA_ACCOUNT=15550999@s.whatsapp.net
WA_GROUP=120363000000000001@g.us
WA_STATE=state/channels/whatsapp

# A fake of the bridge.
start_whatsapp() {
	serve whatsapp python3 -m whatsapp "$@"
	WHATSAPP=$ADDRESS
	configure --arg url "$WHATSAPP" '.channels.whatsapp += {bridge_url: $url, owners: ["+15550100"]}'
}

# A fake of WhatsApp itself, for the real bridge.
start_whatsapp_server() {
	# Through a proxy, Node checks the certificate of a bare address against the name localhost.
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=media \
		-addext subjectAltName=IP:127.0.0.1,DNS:localhost -keyout media.key -out media.pem 2>/dev/null
	serve whatsapp node "$FAKES/whatsapp-server/server.mjs" media.key media.pem
	WHATSAPP=${ADDRESS% *}
	export CLAW_WHATSAPP_SERVER=ws${WHATSAPP#http} CLAW_WHATSAPP_MEDIA=${ADDRESS#* } \
		NODE_EXTRA_CA_CERTS=$PWD/media.pem
	mkdir -p "$CLAW_HOME/whatsapp-bridge"
	ln -s "$TESTS/../lib/channels/whatsapp/bridge/node_modules" "$CLAW_HOME/whatsapp-bridge"
	configure '.channels.enabled += ["whatsapp"] | .channels.whatsapp.owners = ["+15550100"]'
}

# The QR code that the real bridge shows.
wa_qr() {
	(cd "$CLAW_HOME/$WA_STATE" && curl -sS --unix-socket bridge.sock http://bridge/updates) |
		jq -r .status.qr | grep ,
}

wa_link() {
	spawn login /dev/null login.out claw channels login whatsapp
	eventually wa_qr
	whatsapp scan "$(wa_qr | jq -R '{qr: .}')"
	wait "${PID[login]}"
}

whatsapp() {
	control "$WHATSAPP" "$@"
}

# wa_say TEXT [JQ-OBJECT]
wa_say() {
	whatsapp say "$(jq -cn --arg text "$1" "{\$text} + ${2:-{\}}")" >/dev/null
}

# wa_heard PATTERN [COUNT]: waits for claw to post that, and prints the messages that match as JSON.
wa_heard() {
	local heard
	heard=$(whatsapp messages "$(jq -cn --arg match "$1" "{\$match, count: ${2:-1}}")") ||
		{ echo "never heard $1: $heard" >&2 && return 1; }
	echo "$heard"
}

# The same, but only their texts.
wa_hear() {
	local heard
	heard=$(wa_heard "$@") || return
	jq -r '.[].text' <<<"$heard"
}

wa_posted() {
	wa_hear '' 0
}

# wa_calls METHOD [COUNT]: waits for that many, and prints them as JSON.
wa_calls() {
	whatsapp calls "{\"method\": \"$1\", \"count\": ${2:-0}}"
}

wa_all_confirmed() {
	same "$(whatsapp pending '{"at_most": 0}')" 0
}
