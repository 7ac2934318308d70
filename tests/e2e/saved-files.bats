# A file or a record that cannot be read as it was meant is named, with the cause.
load lib/common
load lib/schedule

setup() {
	common_setup
	MAIN=$CLAW_HOME/workspaces/main
	mkdir -p "$MAIN" "$CLAW_HOME/tasks" "$CLAW_HOME/inject"
}

# saved_as ENCODING TEXT
saved_as() {
	printf '%s\n' "$2" | iconv -f UTF-8 -t "$1"
}

@test "memory and the heartbeat that are not UTF-8 are named" {
	for encoding in UTF-16 UTF-16LE WINDOWS-1252; do
		saved_as $encoding 'Order a café' | tee "$MAIN/MEMORY.md" >"$MAIN/heartbeat.md"
		claw new
		contains "$(claw send hi 2>&1)" 'MEMORY.md is not UTF-8'
		contains "$(claw heartbeat 2>&1)" 'heartbeat.md is not UTF-8'
	done
}

@test "a long memory that is cut inside a character is not blamed" {
	printf '€%.0s' {1..20000} >"$MAIN/MEMORY.md"
	same "$(claw send hi 2>&1)" 'echo: hi'
}

@test "HEARTBEAT.md is read beside heartbeat.md" {
	echo '# Nothing yet' >"$MAIN/heartbeat.md"
	printf '# Saved on an old Mac\rCheck the oven\r' >"$MAIN/HEARTBEAT.md"
	claw heartbeat
	ran 'Check the oven'
}

@test "a record, an injected file, a task and a manifest that are not UTF-8 are refused" {
	for encoding in UTF-16 WINDOWS-1252; do
		saved_as $encoding "$(record cli café)" >input
		for program in claw-run-agent 'claw-queue put'; do
			run -65 sh -c "$program" <input
			contains "$output" 'not UTF-8'
			same "${#lines[@]}" 1
		done
		saved_as $encoding café >input
		run -65 claw task add --every 1d - <input
		contains "$output" 'not UTF-8'
		saved_as $encoding café >"$CLAW_HOME/inject/order"
		contains "$(claw tick 2>&1)" 'order is set aside: it is not UTF-8'
		saved_as $encoding '{"every": "1d", "prompt": "café"}' >"$CLAW_HOME/tasks/order.json"
		contains "$(claw task list)" 'not UTF-8'
	done
	same "$(turns)" ''
	mkdir -p "$CLAW_HOME/drivers/own"
	saved_as UTF-16 'program own' >"$CLAW_HOME/drivers/own/manifest"
	run -78 claw status
	contains "$output" 'own/manifest: line 1: not UTF-8'
}

@test "a stray byte in a piped log is sent on, with a warning" {
	for command in send inject; do
		contains "$(printf 'log \xff of %s' $command | claw $command 2>&1)" 'not UTF-8'
		ran "log � of $command"
	done
}

@test "a manifest's line that would be ignored is named" {
	mkdir -p "$CLAW_HOME/drivers/own"
	for line in 'Program own' 'program=own' 'program: own' 'program = own' $'title Own\rprogram own'; do
		printf '# Mine\n%s\n' "$line" >"$CLAW_HOME/drivers/own/manifest"
		run -78 claw status
		contains "$output" 'own/manifest: line 2'
	done
}

@test "broken JSON is named with its line and its cause" {
	while IFS='|' read -r cause text; do
		printf '{\n%s\n}' "$text" | tee "$CLAW_HOME"/{mount-allowlist,tasks/broken}.json >broken
		contains "$(claw task list)" "$cause"
		contains "$(claw mount add "$TESTS/homes" 2>&1)" "$cause"
		mkdir -p other && cp broken other/settings.json
		contains "$(CLAW_HOME=other claw status 2>&1)" "$cause"
	done <<-'END'
		line 2: not valid JSON: it allows no comments|// why
		line 2: not valid JSON: it allows no comments|"a": "http://b" # why
		line 2: not valid JSON: a comma must not come before|"a": 1,
		line 2: not valid JSON: a comma must not come before|"a": [1, 2, ]
		line 2: not valid JSON: its quotes must be|'a': 1
		line 2: not valid JSON: its quotes must be|"a": “b”
	END
}

@test "chat_id is read as chatId" {
	record irc hi '{chat_id: 5, thread_id: 6}' | claw-run-agent >reply
	same "$(jq -c '[.chatId, .threadId, .chat_id]' reply)" '["5","6",5]'
}

@test "a record that jq has spread over lines is one record" {
	{ record cli one '{more: {a: [1]}}' | jq . && record cli two && record cli three | jq --tab .; } >input
	same "$(claw-run-agent <input | jq -r .message | xargs)" 'echo: one echo: two echo: three'
	claw-queue put <input
	holds 3 "$QUEUE/incoming"
}

@test "half of such a record is one mistake, and the next record runs" {
	{ record cli one | jq . | sed '$d' && record cli two && echo '{'; } >input
	run -65 claw-run-agent <input
	same "$(turns)" two
	holds 2 "$QUEUE/failed"
	run -65 claw-queue put < <(record cli one | jq -s . && echo '{"channel": "cli",}')
	same "$output" 'claw-queue: line 6: not a JSON object
claw-queue: line 7: not valid JSON: a comma must not come before } or ]'
}

@test "a command whose #! line is spoilt is named" {
	mkdir "$CLAW_HOME/commands"
	printf '#!/bin/sh\r\necho hi\r\n' >"$CLAW_HOME/commands/crlf"
	printf '\xef\xbb\xbf#!/bin/sh\necho hi\n' >"$CLAW_HOME/commands/bom"
	printf '#!/bin/sh\n# Usage: /loud\n# Shout\n' >"$CLAW_HOME/commands/loud"
	chmod +x "$CLAW_HOME"/commands/*
	run -1 claw doctor
	contains "$output" 'commands/crlf was saved with'
	contains "$output" 'commands/bom was saved with'
	not contains "$output" commands/loud
	run -78 claw crlf
	contains "$output" 'saved with CRLF'
	contains "$(claw chat <<</crlf 2>&1)" 'saved with CRLF'
	contains "$(claw chat <<<'/help own')" Shout
}
