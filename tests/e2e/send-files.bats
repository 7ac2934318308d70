load lib/common
load lib/telegram

setup() {
	common_setup
	start_telegram
}

# stage NAME SIZE [PYTHON-BYTES]: a file in the queue that starts so. Prints its entry.
stage() {
	mkdir -p "$QUEUE/files/d$1"
	python3 -c "import struct, sys; sys.stdout.buffer.write(${3:-b'text'})" >"$QUEUE/files/d$1/$1"
	truncate -s "$2" "$QUEUE/files/d$1/$1"
	jq -cn --arg path "$QUEUE/files/d$1/$1" --arg name "$1" '{$path, $name}'
}

png() {
	printf %s "b'\x89PNG\r\n\x1a\n\0\0\0\rIHDR' + struct.pack('>II', $1, $2)"
}

# send MESSAGE ENTRY...
send() {
	record telegram "$1" "{chatId: 1001, files: $(printf '%s\n' "${@:2}" | jq -cs .)}" | claw-send
}

shown() {
	telegram messages | jq -r '.[] | [.kind, .file.name, .text | select(. and . != "")] | join(" ")'
}

@test "a file goes as a photo, a video, audio, a voice note or a document, by its bytes and its size" {
	send 'a chart' "$(stage fits.png $((10 << 20)) "$(png 800 600)")" \
		"$(stage heavy.png $(((10 << 20) + 1)) "$(png 800 600)")" \
		"$(stage tall.png 100 "$(png 100 2100)")" "$(stage a.png 20 "b'<html>'")" \
		"$(stage note 100 "b'OggS' + bytes(24) + b'OpusHead'")" \
		"$(stage clip.mp4 100 "bytes(4) + b'ftypisom'")" "$(stage song.mp3 100 "b'ID3\4'")" \
		"$(stage bare.mp3 100 "b'\xff\xe3'")" "$(stage memo.m4a 100 "bytes(4) + b'ftypM4A '")"
	same "$(shown)" 'photo fits.png a chart
document heavy.png
document tall.png
document a.png
voice note
video clip.mp4
audio song.mp3
audio bare.mp3
audio memo.m4a'
	telegram calls | satisfies 'all(.status == 200)'
	same "$(ls "$QUEUE/files")" ''
}

@test "a photo that Telegram cannot read goes as a document" {
	telegram fault '{"method": "sendPhoto", "status": 400, "description": "IMAGE_PROCESS_FAILED"}'
	send '' "$(stage a.png 100 "$(png 8 8)")"
	same "$(shown)" 'document a.png'
}

@test "a file that is too large, gone or refused gets a notice, and the rest arrives" {
	send here "$(stage big.zip $((60 << 20)))" "$(stage huge.zip $((2001 << 20)))" \
		'{"path": "/no/such/gone.txt"}' \
		"$(stage empty 0)" "$(stage fine.txt 4)"
	same "$(shown)" "here
The file big.zip could not be sent: it is too large for the Bot API server; Telegram's own takes 50 MB.
The file huge.zip could not be sent: at 2001.0 MB it is over telegram's limit of 2000 MB.
The file gone.txt could not be sent: No such file or directory.
The file empty could not be sent: 400 Bad Request: file must be non-empty.
document fine.txt"
	same "$(ls "$QUEUE/files")" ''
}

@test "a text too long for a caption goes before its file" {
	send "$(printf 'x%.0s' {1..1025})" "$(stage a.txt 4)"
	same "$(telegram messages | jq -c 'map([.kind, (.text | length)])')" '[[null,1025],["document",0]]'
}

@test "a file outside the queue is sent and left alone" {
	echo mine >report.txt
	send '' "{\"path\": \"$PWD/report.txt\"}"
	same "$(telegram messages | jq -r '.[0].file.data')" mine
	[ -f report.txt ]
}

@test "the file of a failed reply is kept for its retry" {
	run -69 claw-send <<<"$(record telegram '' "{chatId: 2002, files: [$(stage a.txt 4)]}")"
	say hi '{sender: 2002}'
	claw-queue retry "$(claw-queue list --json failed | jq -r .record.id)"
	claw-send -q --once
	same "$(telegram messages '{"chat": "2002"}' | jq -r '.[].file.name')" a.txt
}

@test "a very long answer goes as its opening and a file, and no record holds its parts" {
	python3 -c 'print("".join(f"Line **{n}** of the answer.\n\n" for n in range(3000)))' >answer
	jq -cRs '{channel: "telegram", chatId: 1001, message: .}' answer | claw-queue put outgoing
	telegram fault '{"method": "sendDocument", "hang": true}'
	spawn send /dev/null /dev/null claw-send -q
	calls sendDocument 1 >/dev/null
	kill -9 "${PID[send]}"
	same "$(jq '.delivery.parts | length' "$QUEUE"/outgoing/telegram/cur/*)" 1
	cmp answer "$QUEUE"/files/*/answer.md
	eventually gone "${PID[send]}"
	claw-send -q --once
	hear '^Line .*The whole answer is in the file'
	same "$(telegram messages | jq -c 'map(.file.size)')" "[null,$(wc -c <answer)]"
	same "$(ls "$QUEUE/files")" ''
}
