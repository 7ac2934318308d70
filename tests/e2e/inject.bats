# claw-inject and claw inject: files and stdin become prompts.
load lib/common
load lib/schedule
load lib/telegram

setup() {
	common_setup
	INJECT=$CLAW_HOME/inject
	mkdir "$INJECT"
}

watch_injects() {
	spawn inject /dev/null inject.out claw-inject -q
	echo first >"$INJECT/first"
	eventually holds 1 "$QUEUE/incoming/new"
	rm "$QUEUE"/incoming/new/*
}

is_empty() {
	same "$(ls -A "$INJECT")" ''
}

@test "a dropped file is answered in the owner's chat, in the main conversation" {
	start_telegram
	spawn claw /dev/null claw.out claw run
	echo '/new is not a command here' >"$INJECT/morning.txt"
	hear 'echo: /new is not a command here'
	say hello
	hear 'echo: hello'
	same "$(jq -r .session "$LEDGER" | sort -u | wc -l)" 1
	is_empty
}

@test "a slow writer is waited for, even one that began before claw did" {
	exec 5>"$INJECT/early"
	echo 'early, one' >&5
	touch -t 200001010000 "$INJECT/early"
	watch_injects 5>&-
	exec 6>"$INJECT/late"
	echo 'late, one' >&6
	echo other >"$INJECT/other"
	eventually holds 1 "$QUEUE/incoming/new"
	same "$(queued)" other
	echo two >&5
	echo two >&6
	exec 5>&- 6>&-
	eventually holds 3 "$QUEUE/incoming/new"
	same "$(queued '.message | @json' | sort | xargs)" 'early, one\ntwo late, one\ntwo other'
}

@test "a rename and a hard link are taken, and leftovers are not" {
	watch_injects
	for name in .hidden 'a~' '#a#' a.swp a.TMP a.part 4913; do
		echo leftover >"$INJECT/$name"
	done
	mkdir "$INJECT/folder"
	echo moved >draft && mv draft "$INJECT/moved"
	echo linked >original && ln original "$INJECT/linked"
	eventually holds 2 "$QUEUE/incoming/new"
	same "$(queued | sort | xargs)" 'linked moved'
	same "$(find "$INJECT" -type f -exec cat {} + | grep -c leftover)" 7
}

@test "what piled up is taken oldest first, and reads the same however it was saved" {
	printf '\xef\xbb\xbfone\r\nline\rmore\r\n\r\n' >"$INJECT/z"
	echo two >"$INJECT/a b"
	printf ' \r\n' >"$INJECT/blank"
	touch -t 202001010000 "$INJECT/z"
	claw-inject --once --no-keep >records
	same "$(jq -c '[.message, .source, .kind, .progress]' records | xargs -d '\n')" \
		'["one\nline\nmore","inject","prompt",true] ["two","inject","prompt",true]'
	is_empty
}

@test "no line is lost or repeated when many writers reuse one name" {
	watch_injects
	for n in $(seq 300); do
		echo "line $n" >>"$INJECT/log"
	done
	eventually is_empty
	same "$(queued | sort)" "$(seq -f 'line %g' 300 | sort)"
}

@test "the same text twice is two prompts, even from a copy that keeps its date" {
	echo again >original
	for _ in 1 2; do
		cp -p original "$INJECT/same"
		claw tick
	done
	same "$(turns | xargs)" 'again again'
}

@test "a crash between the commit and the removal runs it once" {
	echo once >"$INJECT/a"
	claw status >/dev/null
	run strace -o /dev/null -P "$INJECT/a" -e 'inject=/^rename:signal=KILL' claw-inject -q --once
	holds 1 "$QUEUE/incoming/new"
	[ -f "$INJECT/a" ]
	claw tick
	same "$(turns)" once
	is_empty
}

@test "a file stays until it can be committed" {
	mkdir -p "$QUEUE/incoming" && touch "$QUEUE/incoming/tmp"
	echo patient >"$INJECT/a"
	run -75 claw-inject -q --once
	spawn inject /dev/null inject.out claw-inject -q
	eventually grep -q 'cannot commit' inject.err
	[ -f "$INJECT/a" ]
	rm "$QUEUE/incoming/tmp"
	eventually is_empty
	same "$(queued)" patient
}

@test "where the system cannot tell, a file is taken once it is still" {
	echo old >"$INJECT/old" && touch -t 202001010000 "$INJECT/old"
	written=$(($(date +%s) - 2))
	echo new >"$INJECT/new" && touch -d "@$written" "$INJECT/new"
	ASAN_OPTIONS=detect_leaks=0 strace -o /dev/null -e inject=fstatfs:error=ENOSYS claw-inject -q --once
	same "$(queued | xargs)" 'old new'
	[ "$(queued .timestamp | tail -n 1)" -ge $(((written + 5) * 1000)) ]
}

@test "what is too large, not text or a link is kept aside, with a notice" {
	head -c 9000000 /dev/zero | tr '\0' x >"$INJECT/large"
	printf 'a\0b' >"$INJECT/binary"
	ln -s "$CLAW_HOME/settings.json" "$INJECT/link"
	claw-inject -q --once
	claw-inject -q --once
	same "$(queued .kind | xargs)" 'notice notice notice'
	contains "$(queued)" 'limit of 8 MiB'
	same "$(find "$INJECT" -name '*.rejected' | wc -l)" 3
}

@test "it works in a pipe, from INJECT_DIR, and sleeps while idle" {
	INJECT_DIR=$PWD/elsewhere pipeline claw claw-inject claw-run-agent
	eventually test -d elsewhere
	echo piped >elsewhere/a
	eventually grep -q 'echo: piped' claw.out
	kill "${PID[claw.2]}"
	eventually gone "${PID[claw.1]}"
	watch_injects
	WITHIN=10 eventually stays_asleep "${PID[inject]}"
}

@test "claw inject needs nothing running, and does nothing on blank input" {
	start_telegram
	printf ' \n' | claw inject
	claw inject 'Sort this mail:' - </dev/null
	same "$(turns)" ''
	# shellcheck disable=SC2016
	claw inject 'price is $(echo 5)' '"ok"'
	echo 'a letter' | claw inject 'Sort this mail:' -
	# shellcheck disable=SC2016
	same "$(posted)" $'echo: price is $(echo 5) "ok"\necho: a letter'
}
