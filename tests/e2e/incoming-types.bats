# The tables in tests/incoming, against each platform's types and through its receiver.
load lib/common
load lib/telegram
load lib/discord
load lib/whatsapp
load lib/slack
load lib/intake

setup() {
	common_setup
	configure '.transcribe = "cat"'
}

check() {
	timeout 100 "$TOOLS/node/bin/node" "$TESTS/incoming/check.mjs" "$@"
}

@test "every field, entity and kind of message in the platforms' types is decided" {
	check telegram
	check discord
	check whatsapp
	check slack
}

@test "telegram: what its table says holds for a message, a quote and a forward" {
	start_telegram
	receive
	check telegram "$TELEGRAM" records
}

@test "discord: what its table says holds for a message, a quote and a forward" {
	start_discord
	receive claw-dc-recv
	dc_connected
	check discord "$DISCORD" records
}

@test "whatsapp: what its table says holds for a message, a quote and a forward" {
	start_whatsapp_server
	wa_link
	receive claw-wa-recv
	check whatsapp "$WHATSAPP" records
}

@test "slack: what its table says holds for a message, a quote and a forward" {
	start_slack
	receive claw-slack-recv
	slack connected
	check slack "$SLACK" records
}
