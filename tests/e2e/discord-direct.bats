# Discord may block a bot that opens many direct chats.
load lib/common
load lib/discord

setup() {
	common_setup
	start_discord
}

receive() {
	spawn recv /dev/null /dev/null sh -c 'exec claw-dc-recv >>records'
	dc_connected
}

@test "direct chats are opened a second apart, and never again" {
	configure '.channels.discord += {dm_policy: "open", allow: ["900000000000000002", "900000000000000003"]}'
	began=$(jq -n now)
	receive
	dc_say hello "{sender: \"$DC_STRANGER\"}"
	dc_calls createDM 3 | satisfies ".[2].at - $began > 1.9"
	dc_calls getMessages 3
	eventually grep -q hello records
	kill "${PID[recv]}"
	wait "${PID[recv]}"
	discord close
	discord expire
	dc_say missed "{sender: \"$DC_STRANGER\"}"
	receive
	eventually grep -q missed records
	dc_calls getMessages 7
	claw notify one
	dc_hear one
	same "$(dc_calls createDM | jq length)" 3
}

@test "another bot opens its own" {
	claw notify one
	discord token '{"token": "another.token"}'
	configure '.channels.discord.bot_token = "another.token"'
	claw notify two
	dc_hear two
	same "$(dc_calls createDM | jq length)" 2
}
