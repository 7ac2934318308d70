# A receiver that hangs cannot say so itself, and claw status must notice.
load lib/common
load lib/clock
load lib/discord
load lib/slack
load lib/telegram
load lib/whatsapp

# notices_hang CHANNEL RECEIVER
notices_hang() {
	spawn receiver /dev/null /dev/null "$2" -q
	eventually status_is ".channels.$1.state == \"ok\""
	kill -STOP "${PID[receiver]}"
	set_clock 60
	soon=$(claw status) || true
	set_clock 600
	later=$(claw status) || true
	kill -CONT "${PID[receiver]}"
	contains "$soon" "$1: ok"
	contains "$later" 'it has stopped receiving'
}

@test "Discord's receiver" {
	start_discord
	notices_hang discord claw-dc-recv
}

@test "WhatsApp's receiver" {
	start_whatsapp
	notices_hang whatsapp claw-wa-recv
}

@test "Slack's receiver" {
	start_slack
	notices_hang slack claw-slack-recv
}

@test "but a webhook may be quiet for any time" {
	[ -x "$BUILD/bin/claw-hook-recv" ] || skip 'built without libmicrohttpd'
	start_telegram
	configure '.channels.telegram += {webhook_url: "https://claw.example", webhook_listen: "18443"}'
	spawn receiver /dev/null /dev/null claw-hook-recv -q
	eventually status_is '.channels.telegram.state == "ok"'
	set_clock 86400
	status_is '.channels.telegram.state == "ok"'
}
