# What has grown old on Discord while claw was down.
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

with_expired_link() {
	dc_say "$1" "{files: [{name: \"$1.txt\", base64: (\"plum\" | @base64), expired: true}]} + ${2:-{\}}"
}

@test "an attachment whose link has expired is fetched by a new one" {
	receive
	with_expired_link old
	eventually grep -q old.txt records
	same "$(jq -r '.files[]?.path' records | xargs -r cat)" plum
}

@test "if its message has been deleted, the sender is told" {
	receive
	discord fault '{"method": "getMessage", "status": 404, "code": 10008}'
	with_expired_link gone
	eventually grep -q 'gone.txt.*was not received' records
	same "$(dc_calls getMessage | jq length)" 1
}

@test "messages in threads that were archived meanwhile are fetched" {
	configure --arg channel "$DC_CHANNEL" '.channels.discord.groups = [$channel]'
	receive
	dc_say first
	eventually grep -q first records
	kill "${PID[recv]}"
	wait "${PID[recv]}"
	discord close
	discord expire
	for kind in public private; do
		dc_say "<@$DC_BOT> $kind" "{chat: $(discord thread "{\"archived\": \"$kind\"}")}"
	done
	receive
	eventually grep -q public records
	eventually grep -q private records
}
