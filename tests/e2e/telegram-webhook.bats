load lib/common
load lib/telegram
load lib/intake

setup() {
	[ -x "$BUILD/bin/claw-hook-recv" ] || skip 'built without libmicrohttpd'
	common_setup
	start_telegram
	PORT=$((20000 + BATS_TEST_NUMBER))
	configure --arg port "$PORT" \
		'.channels.telegram += {webhook_url: "https://claw.test/", webhook_listen: $port}'
	steer proxy "{port: $PORT}"
}

# post [CURL-OPTION...]: the status of a request with the registered secret and stdin as its body.
post() {
	local secret
	secret=$(calls setWebhook 1 | jq -r last.params.secret_token)
	curl -s -o /dev/null -w '%{http_code}' -H "X-Telegram-Bot-Api-Secret-Token: ${SECRET-$secret}" \
		--data-binary @- "$@" "http://127.0.0.1:$PORT/${ROUTE:-telegram-webhook}"
}

UPDATE='{"message": {"message_id": 77, "chat": {"id": 1001, "type": "private"}, "from": {"id": 1001}, "text": "hi"}}'

@test "grammY takes files and presses from the fake by webhook, and meets its refusals" {
	spawn grammy /dev/null /dev/null node "$TESTS/clients/grammy-receiving.mjs" "$TELEGRAM" "$TOKEN" "$PORT"
	document a
	document b '{}' '{size: 25000000}'
	steer press '{data: "yes"}'
	say /rules
	hear '^file: bytes of a$'
	hear '^file: .*file is too big'
	hear '^pressed yes: .*query is too old'
	hear 'BOT_COMMAND_INVALID.*HTTPS URL.*webhook is active.*claw.test/grammy'
}

@test "claw registers the webhook, answers through it, and removes it to poll again" {
	claw start
	say hooked
	hear 'echo: hooked'
	calls setWebhook | satisfies '.[0].params | .url == "https://claw.test/telegram-webhook" and
		(.allowed_updates | index("callback_query"))'
	same "$(calls getUpdates)" '[]'
	nowhere "$(calls setWebhook | jq -r '.[0].params.secret_token')" "$CLAW_HOME"
	claw stop
	say meanwhile
	configure 'del(.channels.telegram.webhook_url)'
	claw start
	hear 'echo: meanwhile'
}

@test "a webhook that is not claw's is reported and left alone" {
	receive claw-hook-recv
	calls setWebhook 1
	kill_receiver
	curl -sf "$TELEGRAM/bot$TOKEN/setWebhook?url=https://other.test/"
	receive
	eventually status_is '.channels.telegram.detail | test("not claw.s")'
	same "$(calls deleteWebhook)" '[]'
}

@test "only a POST to the path, with the secret and a small update, is taken; and only once" {
	receive claw-hook-recv
	same "$(SECRET='' post <<<"$UPDATE")" 403
	same "$(SECRET=$(printf '0%.0s' {1..48}) post <<<"$UPDATE")" 403
	same "$(ROUTE=other post <<<"$UPDATE")" 404
	same "$(post -X PUT <<<"$UPDATE")" 405
	same "$(post <<<'{"message"')" 400
	printf '%s%1100000s' "$UPDATE" '' >large
	same "$(post <large)" 413
	[ "$(post -H 'Transfer-Encoding: chunked' <large)" != 200 ]
	same "$(post <<<'{"my_chat_member": {}}')" 200
	[ ! -s records ]
	same "$(post <<<"$UPDATE")" 200
	same "$(ROUTE=prefix/telegram-webhook post <<<"$UPDATE")" 200
	document later
	got 'map(.files[0].name // .message)' '["hi","later"]'
	contains "$(ss -Hltn "sport = :$PORT")" "127.0.0.1:$PORT"
}

@test "a client that trickles is cut off, and holds up no other" {
	receive claw-hook-recv
	calls setWebhook 1
	spawn slow /dev/null /dev/null bash -c "exec >/dev/tcp/127.0.0.1/$PORT
		printf 'POST /telegram-webhook HTTP/1.1\r\nX: '; while printf x; do sleep 0.5; done"
	say quick
	got length 1
	eventually gone "${PID[slow]}"
}

@test "what cannot be stored is not acknowledged, and comes again" {
	mkdir -p "$QUEUE"
	touch "$QUEUE/incoming"
	receive claw-hook-recv -q
	say precious
	steer deliveries '{status: 503, count: 2}'
	rm "$QUEUE/incoming"
	all_confirmed
	holds 1 "$QUEUE/incoming"
}

@test "a refused address shows in status, and a new one is registered at once" {
	configure '.channels.telegram.webhook_url = "http://claw.test"'
	receive claw-hook-recv
	eventually status_is '.channels.telegram.detail | test("HTTPS URL")'
	configure '.channels.telegram += {webhook_url: "https://claw.test/a/b", webhook_path: "/b/"}'
	say moved
	got length 1
	calls setWebhook | satisfies 'any(.params.url == "https://claw.test/a/b")' # a cancelled retry may arrive last
	configure '.channels.telegram.webhook_path = "c"'
	say again
	got length 2
}

@test "a bad or missing address is exit 78" {
	configure '.channels.telegram.webhook_listen = "127.0.0.1:99999"'
	run -78 claw-hook-recv
	contains "$output" HOST:PORT
	configure 'del(.channels.telegram.webhook_url)'
	run -78 claw-hook-recv
	contains "$output" 'webhook_url is not set'
}
