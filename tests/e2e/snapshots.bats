# A backup that is made of hard links, and the files of a workspace that claw does refuse.
load lib/common
load lib/agents
load lib/telegram

setup() {
	common_setup
	start_telegram
	use_claude
	configure 'del(.sandbox, .approvals)'
	MAIN=$(claw workspace add main)
	echo 'The cat is Tom.' >"$MAIN/MEMORY.md"
}

@test "memory, history, files and the deploy key go on after cp -al" {
	claw send before
	key=$(claw ssh-key)
	cp -al "$CLAW_HOME" snapshot
	claw reset
	claw send afterwards
	contains "$(model_request)" 'The cat is Tom'
	grep -q afterwards "$MAIN/history.txt"
	same "$(claw ssh-key)" "$key"
	claw-sandbox claw notify --file MEMORY.md
	calls sendDocument 1
}

@test "the owner is told, once, of each file that is refused" {
	echo 'Check the oven.' >outside
	for file in MEMORY.md history.txt heartbeat.md; do
		ln -sf "$PWD/outside" "$MAIN/$file"
	done
	claw start
	say one && say /new && say two
	hear 'echo: two'
	claw heartbeat || true
	for file in MEMORY.md history.txt heartbeat.md; do
		same "$(hear "$file" | grep -c 'it is a link')" 1
	done
}

@test "a template that could not be written whole is written at the next try" {
	run -65 bash -c 'trap "" XFSZ; ulimit -f 1; claw workspace add garden'
	cmp "$(claw workspace add garden)/AGENTS.md" "$MAIN/AGENTS.md"
}

@test "a history that cannot be rotated is kept" {
	mkdir -p "$MAIN/history.old.txt/in-the-way"
	truncate -s 9M "$MAIN/history.txt"
	claw start
	say plum
	hear 'history.old.txt'
	eventually grep -aq plum "$MAIN/history.txt"
}
