# shellcheck disable=SC2016,SC2317 # lines for jq and other shells; functions passed by name
load trial
load lib/channels
load lib/intake
load lib/project
load lib/sandbox

# takes SIZE: a file of that size is posted.
takes() {
	truncate -s "$1" "$1.bin"
	record "$CHANNEL" '' "{files: [{path: \"$PWD/$1.bin\"}]}" | capped claw-send
	shown | satisfies "last | any(.. | numbers; . == $(stat -c %s "$1.bin"))"
}

# declines SIZE WORDS
declines() {
	not takes "$1"
	contains "$(shown | jq -r last.text)" "$2"
}

# A file comes whole at 100 MiB. A larger one is refused, though the platform calls it small.
brings_100_mib() {
	local size count=0
	launch records "$1" --no-keep
	act ready
	for size in $((100 * MIB)) "$FAR"; do
		"$2" "$size"
		WITHIN=90 got 'map(select(.kind != "notice")) | length' $((++count))
	done
	got '[.[].files[]?.size]' "[$((100 * MIB))]"
	grep -q 'the limit is 100 MB' records
	entries 1 "$QUEUE/files"
}

# upload NAME BEFORE SIZE AFTER: steers the fake with a long text.
upload() {
	around "$2" "$3" "$4" | curl -sS -H 'Content-Type: application/json' --data-binary @- "${FAKE[$CHANNEL]}/_/$1"
}

@test "Telegram brings 20 MiB and takes 50 MiB" {
	use telegram
	document small '{}' "{size: $((20 * MIB))}"
	document large '{}' "{size: $FAR}"
	launch records claw-tg-recv --no-keep
	eventually grep -q 'the limit is 20 MB' records
	got '[.[].files[]?.size]' "[$((20 * MIB))]"
	takes $((50 * MIB - 1000))
	declines 51M '50 MB'
	declines 100G 'limit of 2000 MB'
}

@test "a local Telegram server brings 2,000 MiB" {
	use telegram
	steer local "{directory: \"$PWD/server\"}"
	document small '{}' "{size: $((2000 * MIB))}"
	document large '{}' "{size: $((100 << 30))}"
	launch records claw-tg-recv --no-keep
	WITHIN=200 eventually grep -q 'the limit is 2000 MB' records
	got '[.[].files[]?.size]' "[$((2000 * MIB))]"
	entries 1 "$QUEUE/files"
}

@test "Discord brings 100 MiB and takes 10" {
	use discord
	attach() {
		utter look "{attachments: [$(upload attach '{"name": "f", "size": 1, "text": "' "$1" '"}')]}"
	}
	brings_100_mib claw-dc-recv attach
	takes 10M
	declines 11M 'too large'
	declines 100G 'limit of 500 MB'
}

@test "WhatsApp brings and takes 100 MiB" {
	use whatsapp
	attach() {
		upload say '{"text": "look", "file": {"name": "f", "size": 1, "text": "' "$1" '"}}'
	}
	brings_100_mib claw-wa-recv attach
	takes 100M
	declines 100G 'limit of 100 MB'
}

@test "Slack brings 100 MiB, and takes more but not over 1 GiB" {
	use slack
	attach() {
		utter look "{files: [$(upload attach '{"name": "f", "text": "' "$1" '"}' | jq -c '.size = 1')]}"
	}
	brings_100_mib claw-slack-recv attach
	takes 120M
	declines 1025M 'limit of 1024 MB'
}

@test "a download is tried again after 5 minutes" {
	start_telegram
	use_timers
	document slow '{}' '{stalled: true}'
	launch records claw-tg-recv --no-keep
	calls download 1
	happens_between 290 301 logged 'trying again'
}

@test "a download gets 15 tries" {
	start_telegram
	use_timers stopped
	telegram fault '{"method": "getFile", "status": 500, "times": 1000}'
	document broken
	launch records claw-tg-recv --no-keep
	tries() {
		same "$(grep -c 'a file: trying again' "$CLAW_HOME/logs/telegram.log")" "$1"
	}
	for try in {1..14}; do
		eventually tries "$try"
		until [ "$(calls getFile | jq length)" -gt "$try" ]; do
			say /status # so that it is no outage
			all_confirmed
			pass 20
			settle
		done
	done
	eventually grep -q 'the download failed' records
	same "$(calls getFile | jq length)" 15
}

@test "an answer carries 20 files of 100 MiB, and /get sends 100 MiB" {
	cd "$(claw workspace add main)"
	truncate -s 100M large.png
	truncate -s 100G huge.png
	for n in {1..500}; do
		echo small >"$n.png"
	done
	use_command 'for name in huge large $(seq 500); do echo "![]($name.png)"; done'
	configure '.channels.telegram.owners = [1001]'
	for message in show '/get large.png' '/get huge.png'; do
		record telegram "$message" '{chatId: 1001, senderId: 1001}' | capped claw-run-agent --no-keep
	done >answers
	gives answers 'map(select(.kind != "progress") | [(.files | length), .files[0].size, (.message | test("100 MiB"))])' \
		"[[20,$((100 * MIB)),true],[1,$((100 * MIB)),false],[0,null,true]]"
}

@test "the model sees images of 3.75 MB, and 20 MiB in all" {
	script ./agent '#!/bin/sh' "tee '$PWD/input' | '$FAKES/claude.py' \"\$@\""
	configure --arg path "$PWD/agent" '.models.anthropic.path = $path'
	for size in 3750000 3750001 100G; do
		base64 -d <<<"$PNG" >$size.png
		truncate -s $size $size.png
	done
	jq -cn --arg here "$PWD" '{type: "prompt", text: "look", approvals: "never",
		images: [("3750001", "100G", (range(200) | "3750000")) | {path: "\($here)/\(.).png", type: "image/png"}]}' >prompt
	drive 'done'
	gives input '[.. | objects | .source.data? // empty | length]' '[5000000,5000000,5000000,5000000,5000000]'
	same "$(grep -c 'is not shown to the model' events)" 197
}

@test "SOUL.md, MEMORY.md and a project's AGENTS.md are each cut at 32 KiB" {
	make_repository app
	add_project app
	script "$CLAW_HOME/drivers/keeper" '#!/bin/sh' "head -n 1 >'$PWD/prompt'; echo '{\"type\":\"done\",\"text\":\"ok\"}'"
	configure '.models.provider = "keeper"'
	for name in SOUL MEMORY AGENTS; do
		{ repeat $((32768 - ${#name})) && echo "${name}rest"; } >"$CLAW_HOME/workspaces/app/$name.md"
		truncate -s 100G "$CLAW_HOME/workspaces/app/$name.md"
	done
	capped claw -w app send hello
	same "$(grep -oE 'x[A-Z]+r?' prompt | sort -u | xargs)" 'xAGENTS xMEMORY xSOUL'
}

@test "a workspace's name has 50 characters" {
	capped claw workspace add "$(repeat 50)"
	refuses 65 50 claw workspace add "$(repeat 51)"
	refuses 65 50 claw workspace add "$(repeat 100000)"
}

@test "a workspace has 900 mounts" {
	use_bwrap
	mkdir few many
	touch few/.env.{1..890} many/.env.{1..20000}
	capped claw mount add few
	capped claw-sandbox test -d "$PWD/few"
	refuses 77 900 claw mount add many
}

@test "a backup takes a sparse file of 1 GiB and a path of 3,800 bytes, and names larger ones" {
	local files deep
	files=$(claw workspace add main) deep=$(jq -nr '("d" * 199 + "/") * 19')
	truncate -s 1G "$files/holes"
	truncate -s 1T "$files/larger"
	(cd "$files" && mkdir -p "$deep" && cd "$deep" && touch short && mkdir -p "$deep")
	run -0 capped claw backup backup.tar
	same "$(grep -c 'left out' <<<"$output")" 2
	contains "$output" 'left out workspaces/main/larger'
	same "$(tar tf backup.tar | grep -c -e '/holes$' -e '/short$')" 2
}

@test "/workspace offers 12 of each kind, from 3 folders deep and 20,000 entries" {
	configure '.projects_dir = "~/src" | .channels.telegram.owners = [1001]'
	offer() {
		record telegram "/workspace $1" '{chatId: 1001, senderId: 1001}' | capped claw-run-agent --no-keep >offer
	}
	mkdir -p "$HOME"/src/a/b/{three,c/four}/.git "$CLAW_HOME"/workspaces/w{1..500}
	offer ''
	gives offer 'last.buttons | [length, last.label]' '[13,"three"]'
	(cd "$HOME/src" && seq -f r%g/.git 25000 | xargs mkdir -p)
	offer ''
	gives offer 'last | [(.buttons | length), (.message | scan("other [0-9]+"))]' "[24,\"other $((500 + 19998 - 24))\"]"
}

@test "a /diff past 3,000 bytes is a file" {
	use_bwrap
	make_repository app
	add_project app
	for size in 2800 3000 $((50 * MIB)); do
		around '' $size '' >"$CHECKOUT/new"
		CLAW_PREFIX=$BUILD CLAW_WORKSPACE=app CLAW_CHANNEL=telegram capped "$BUILD/libexec/claw/commands/diff"
	done >replies
	gives replies 'map(.files | length)' '[0,1,1]'
}
