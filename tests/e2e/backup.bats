#!/usr/bin/env bats
# claw backup and claw restore.
# shellcheck disable=SC2016 # lines for another shell
load lib/common

setup() {
	common_setup
	claw send 'my name is Ann' >/dev/null
	FILES=$CLAW_HOME/workspaces/main
}

# Restores backup.tar as a second home, which the test then uses.
restore_elsewhere() {
	export CLAW_HOME="$PWD/new place/claw"
	QUEUE=$CLAW_HOME/queue
	claw restore backup.tar
}

# use_tar COMMAND...: makes that the system's tar.
use_tar() {
	mkdir -p bin
	printf '#!/bin/sh\n%s "$@"\n' "$*" >bin/tar
	chmod +x bin/tar
	PATH=$PWD/bin:$PATH
}

listing() (
	cd "$1" && find . -type f -printf '%p %m %n %Ts\n' | sort
	find . -type l -printf '%p %l\n' | sort
	find . -type f -exec cksum {} + | sort
)

@test "settings, memory, the session, tasks and waiting messages come back under another home" {
	echo 'The cat is Biscuit.' >"$FILES/MEMORY.md"
	claw task add --name brief --cron '0 7 * * *' 'What is on today?'
	record mine 'still waiting' | claw-queue put
	mv "$CLAW_HOME/settings.json" dotfile.json
	ln -s "$PWD/dotfile.json" "$CLAW_HOME/settings.json"
	claw backup backup.tar
	same "$(stat -c %a backup.tar)" 600
	rm -r "$CLAW_HOME" dotfile.json

	restore_elsewhere
	same "$(stat -c %a "$CLAW_HOME")" 700
	same "$(ls -A 'new place')" claw
	claw-run-agent -q --once
	same "$(turns | paste -sd, -)" 'my name is Ann,still waiting'
	same "$(jq -r .session "$LEDGER" | sort -u | wc -l)" 1
	grep -q Biscuit "$CLAW_HOME/workspaces/main/MEMORY.md"
	contains "$(claw task show brief)" 'What is on today?'
}

@test "the guide's example" {
	sed -n '/^```sh/,/^```$/{/^```/!p}' "$TESTS/../share/doc/install.md" | sh -e
	cmp "$CLAW_HOME/settings.json" "$HOME/second-claw/settings.json"
}

@test "messages that move during a backup are neither missed nor run twice" {
	use_command 'grep -o "number-[0-9]*" | tail -n 1 | tee -a "$FAKE_LEDGER"'
	mkdir -p "$CLAW_HOME/inject"
	for n in $(seq 40); do echo "number-$n" >"$CLAW_HOME/inject/$n"; done
	seq 41 80 | jq -c '{channel: "mine", message: "number-\(.)"}' | claw-queue put
	spawn inject /dev/null /dev/null claw-inject -q --once
	spawn runner /dev/null /dev/null claw-run-agent -q
	# strace slows each directory that the backup lists, so that many messages move meanwhile.
	ASAN_OPTIONS=detect_leaks=0 strace -f -o /dev/null -e trace=getdents64 -e inject=getdents64:delay_enter=2000 claw backup backup.tar
	kill "${PID[runner]}"
	wait "${PID[runner]}" || true

	restore_elsewhere
	find "$QUEUE/outgoing" "$QUEUE/incoming/cur" -name '*.json' -exec cat {} + | grep -o 'number-[0-9]*' | sort -u >begun
	: >"$LEDGER"
	claw-inject -q --once
	claw-run-agent -q --once
	same "$(sort begun "$LEDGER" | sort -t - -k 2n | xargs)" "$(seq -f number-%g 80 | xargs)"
}

@test "a message that was just being claimed still runs" {
	record mine 'nearly claimed' '{id: "one"}' | claw-queue put
	ln "$QUEUE"/incoming/new/*.json "$QUEUE/seen/run.one"
	claw backup backup.tar
	restore_elsewhere
	claw-run-agent -q --once
	ran 'nearly claimed'
}

@test "an agent's odd files come back as they were with each tar, and its links are not followed" {
	mkdir outside && echo 'the secret' >outside/key
	long=$(printf 'n%.0s' {1..200})
	(
		cd "$FILES"
		mkdir -p "$long/$long" read-only
		echo deep >"$long/$long/$long"
		ln "$long/$long/$long" twin
		for name in $'two\nlines' $'\xff\xfe' '-rf' ' ' 'back\slash' '*' ... "${long:0:84}"; do echo x >"./$name"; done
		ln -s "$BATS_TEST_TMPDIR/outside" out && ln -s ../../../../outside/key up && ln -s "$long/$long" far && ln -s loop loop
		echo x >read-only/file && chmod 555 read-only && chmod 751 ./-rf
	)
	expected=$(listing "$FILES")
	mkfifo "$FILES/pipe"
	(cd "$FILES" && python3 -c 'import socket; socket.socket(socket.AF_UNIX).bind("socket")')
	truncate -s 100G "$FILES/holes"
	(cd "$FILES" && for _ in {1..25}; do mkdir -p "x$long" && cd "x$long"; done)
	mkdir -p "$CLAW_HOME/state/workspaces/main/home/.cache/big"

	run -0 claw backup backup.tar
	contains "$output" 'left out workspaces/main/holes'
	contains "$output" 'left out workspaces/main/xnnn'
	not grep -aq -e 'the secret' -e .cache/big backup.tar
	for tar in "$(command -v tar)" 'busybox tar' bsdtar; do
		use_tar "$tar"
		restore_elsewhere
		same "$(listing "$CLAW_HOME/workspaces/main")" "$expected"
		rm -r "$CLAW_HOME"
	done
	same "$(ls outside)" key
}

@test "an unreadable file is named if it is an agent's, and fails the backup if it is claw's" {
	[ "$(id -u)" != 0 ] || as_user=(setpriv --bounding-set '-dac_override,-dac_read_search')
	mkdir "$FILES/shut" && touch "$FILES/private" && chmod 0 "$FILES/shut" "$FILES/private"
	run -0 "${as_user[@]}" claw backup backup.tar
	contains "$output" 'left out workspaces/main/private: Permission denied'
	contains "$output" 'left out workspaces/main/shut: Permission denied'
	chmod 0 "$CLAW_HOME/settings.json"
	run -74 "${as_user[@]}" claw backup other.tar
	same "$(find . -maxdepth 1 -name other.tar -o -name '*.partial')" ''
}

@test "nothing is overwritten unasked, and a replaced home's answered messages do not run again" {
	record mine once | claw-queue put
	echo precious >backup.tar
	run -73 claw backup backup.tar
	same "$(cat backup.tar)" precious
	run -64 claw backup "$FILES/backup.tar"
	claw backup --force backup.tar
	claw-run-agent -q --once
	echo later >"$FILES/note"
	echo launcher >"$CLAW_HOME/state/cron"

	run -73 claw restore backup.tar
	run -75 flock "$QUEUE/incoming" claw restore --replace backup.tar
	claw restore --replace backup.tar
	[ ! -e "$FILES/note" ]
	same "$(cat "$CLAW_HOME".before-restore-*/workspaces/main/note "$CLAW_HOME/state/cron" | xargs)" 'later launcher'
	holds 1 "$QUEUE/incoming"
	claw-run-agent -q --once
	same "$(turns | grep -c once)" 1
}

@test "a damaged, cut or newer archive is refused, and no home is made" {
	claw backup whole.tar
	sed 's/my name is Ann/my name is Bob/' whole.tar >backup.tar
	run -65 restore_elsewhere
	contains "$output" damaged
	head -c 10240 whole.tar >backup.tar
	run -65 restore_elsewhere
	contains "$output" 'cut short'
	echo 9 >format && tar -cf backup.tar format
	printf '%-511s\n' "claw backup $(cksum <backup.tar)" >seal && cat seal >>backup.tar
	run -78 restore_elsewhere
	same "$(ls -A 'new place')" ''
}

@test "a killed backup or restore makes nothing, and the next one clears up" {
	path=$PATH real=$(command -v tar)
	for signal in TERM KILL; do
		use_tar "$real \"\$@\"; touch '$PWD/$signal'; kill -$signal \$PPID; :"
		run ! claw backup backup.tar
		[ -e $signal ]
		[ ! -e backup.tar ]
		[ $signal = KILL ] || same "$(find . -name '*.partial')" ''
	done
	PATH=$path claw backup backup.tar
	same "$(find . -name '*.partial')" ''
	run -137 restore_elsewhere
	[ ! -e 'new place/claw' ]
	PATH=$path
	eventually restore_elsewhere
	same "$(ls -A 'new place')" claw
}

@test "a restore names the mounts, programs and launchers that it could not bring" {
	mkdir "$HOME/papers" "$CLAW_HOME/state/service"
	claw mount add "$HOME/papers"
	touch "$CLAW_HOME/state/cron" "$CLAW_HOME/state/service/systemd"
	configure '.models.anthropic.path = "/old/bin/agent"'
	claw backup backup.tar
	rmdir "$HOME/papers"
	CLAW_HOME=$PWD/fresh claw status >/dev/null || true
	run -0 env CLAW_HOME="$PWD/fresh" claw restore backup.tar
	for part in "mount $HOME/papers is not there" 'claw service install' 'claw cron install' /old/bin/agent; do
		contains "$output" "$part"
	done
	[ ! -e fresh/state/service ]
}

@test "with each system's tools, an archive cannot write outside the home" {
	mkdir outside busybox
	for tool in tar head tail tr find sync mv wc awk; do ln -s "$(command -v busybox)" busybox/$tool; done
	PATH=$PWD/busybox:$PATH claw backup backup.tar
	PATH=$PWD/busybox:$PATH claw restore --replace backup.tar

	ln -s "$PWD/outside" link && touch file
	tar -cf link.tar --transform 's,^file,link/file,' link file
	tar -cPf dots.tar --transform 's,^,../../outside/,' file
	use_tar bsdtar
	for archive in link.tar dots.tar; do
		printf '%-511s\n' "claw backup $(cksum <$archive)" >seal && cat seal >>$archive
		for path in "${PATH#*:}" "$PATH" "$PWD/busybox:$PATH"; do
			run env PATH="$path" CLAW_HOME="$PWD/fresh" claw restore $archive
			[[ $status == 0 || $status == 74 ]]
			same "$(ls outside)" ''
			rm -rf fresh
		done
	done
}

@test "a restore under another home says to set CLAW_HOME before the start" {
	claw backup backup.tar
	contains "$(restore_elsewhere)" "export CLAW_HOME='$PWD/new place/claw'"
	run -0 claw restore --replace backup.tar
	not contains "$output" CLAW_HOME
}
