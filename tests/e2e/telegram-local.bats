# A self-hosted Bot API server in local mode.
load lib/common
load lib/telegram
load lib/intake

setup() {
	common_setup
	start_telegram
	steer local "{directory: \"$PWD/server\"}"
}

@test "files past Telegram's own limits come and go" {
	steer file '{file_id: "big", text: "start", size: 25000000}'
	steer say '{document: {file_id: "big", file_name: "big.bin", file_size: 25000000}}'
	receive
	got 'map(.files[0].size)' '[25000000]'
	cmp "$(jq -r '.files[0].path' records)" "server/$TOKEN/documents/big"

	truncate -s 51M out.bin
	claw notify --file out.bin
	same "$(telegram messages | jq -c 'map(.file.size)')" "[$((51 << 20))]"
}

@test "only the bot's own folder is read, and no notice shows the token in its name" {
	receive
	steer local "{directory: \"$PWD/server\", folder: \"${TOKEN/:/\~}\"}"
	document one
	got 'map(.files[0].name)' '["one"]'
	steer local "{directory: \"$PWD/server\", folder: \"elsewhere\"}"
	document two
	got '.[1].message | test("not received.*outside")' true
	steer local "{directory: \"$PWD/server\", folder: \"$TOKEN/../elsewhere\"}"
	document three
	got '.[2].message | test("not received.*outside")' true
	nowhere token-for-the records recv.err
}
