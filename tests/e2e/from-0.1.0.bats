# install.sh over the real 0.1.0, which is built from Git. Without history, formats.bats stands in.
load lib/common
load lib/sandbox
load lib/telegram

RELEASE=9354dc6

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	git -C "$TESTS/.." archive -o "$PWD/old.tar" $RELEASE 2>/dev/null || return 0
	tar -xf old.tar
	make -s -j2 install CFLAGS=-O0 PREFIX="$PWD/installed"
}

setup() {
	common_setup
	[ -d "$BATS_FILE_TMPDIR/installed" ] || skip 'this checkout has no history'
	cp -R "$BATS_FILE_TMPDIR/installed" prefix
	PATH=$PWD/prefix/bin:${PATH#*:}
	INSTALL=(env MAKEFLAGS="B=$BUILD" "$TESTS/../install.sh" --prefix "$PWD/prefix")
	start_telegram
}

is_old() {
	[ -x prefix/libexec/claw/report ]
}

# What the owner can list, in the fields that 0.1.0 had.
listings() {
	claw pair list --json | jq -c '{channel, id, role}'
	claw task list --json | jq -c '{name, prompt, cron, at, workspace, paused}'
	claw workspace list --json | jq -c '{name, shared}'
	claw queue list failed | grep -o 'fake:error [a-z]*'
	claw mount list
	claw config get models.anthropic.model
	cat "$CLAW_HOME/settings.json"
}

session_of() {
	jq -r --arg text "$1" 'select(.text == $text).session' "$LEDGER" | tail -n 1
}

@test "a running 0.1.0 ends its turns first, and its exported token is kept" {
	configure 'del(.channels.telegram.bot_token)'
	TELEGRAM_BOT_TOKEN=$TOKEN claw start
	say "fake:until $PWD/go"
	eventually ran fake:until
	say waiting
	spawn install /dev/null install.out "${INSTALL[@]}"
	WITHIN=120 eventually grep -q 'nothing to do' install.out
	say /status
	hear 'turn in main'
	is_old
	touch go
	hear 'echo: waiting'
	say /new
	say during
	wait "${PID[install]}"
	not is_old
	say after
	hear 'echo: after'
	same "$(turns | sed 1d | xargs)" 'waiting during after'
	status_is '.running and .queue.failed == 0'
}

@test "a 0.1.0 that install.sh could not start again is left alone" {
	spawn claw /dev/null /dev/null claw run
	eventually status_is .running
	run -75 "${INSTALL[@]}"
	contains "$output" 'stop it'
	is_old
	status_is .running
}

@test "a home that 0.1.0 was killed in opens whole" {
	mkdir -m 755 "$HOME/notes"
	claw mount add "$HOME/notes"
	claw model opus
	claw workspace add garden
	claw workspace add --shared club
	claw task add --name brief --cron '30 7 * * mon-fri' 'Brief me'
	claw task add --name later --at 2099-01-01T09:00 'Much later'
	claw task pause brief
	spawn claw /dev/null /dev/null claw run
	say "$(claw pair | head -n 1)" '{sender: 3003}'
	hear 'now an owner'
	unused=$(claw pair | head -n 1)
	in_topic 7 '/workspace garden'
	in_topic 7 'in the garden'
	hear 'echo: in the garden'
	say 'in a named session'
	hear 'echo: in a named'
	say '/name plums'
	say /new
	say 'fake:error broken'
	eventually status_is '.queue.failed == 1'
	hear broken
	telegram fault '{"method": "sendMessage", "skip": 1, "status": 503, "times": 999}'
	say 'fake:pages part 3 4000'
	hear '#part.0'
	say "fake:until $PWD/never"
	eventually ran fake:until
	say waiting
	eventually status_is '.queue.waiting == 1'
	listings >before
	# shellcheck disable=SC2046
	kill -STOP "${PID[claw]}" $(pgrep -P "${PID[claw]}")
	# shellcheck disable=SC2046
	kill -KILL $(descendants "${PID[claw]}") "${PID[claw]}" || true
	eventually status_is '.running | not'

	"${INSTALL[@]}"
	diff before <(listings)
	telegram heal
	claw start
	hear 'echo: waiting'
	same "$(posted | grep -o '#part\.[0-9]\|interrupted\|echo: waiting' | xargs)" \
		'#part.0 #part.1 #part.2 interrupted echo: waiting'
	same "$(session_of waiting)" "$(session_of 'fake:pages part 3 4000')"
	in_topic 7 'still there'
	hear 'echo: still there'
	same "$(session_of 'still there')" "$(session_of 'in the garden')"
	say '/resume plums'
	say 'from the second owner' '{sender: 3003}'
	hear 'echo: from the second'
	same "$(session_of 'from the second owner')" "$(session_of 'in a named session')"
	say "$unused" '{sender: 4004}'
	hear 'now an owner' 2
	claw queue retry "$(jq -r 'select(.message == "fake:error broken").id' "$QUEUE"/failed/*.json)"
	hear broken 2
}

@test "a secret that an agent moved in a mount of 0.1.0 stays hidden, until the owner says" {
	local patterns mount old=$PATH
	use_bwrap
	for patterns in '[]' '["private", "*.key"]'; do
		PATH=$old
		mount=$(mktemp -d "$HOME/notes.XXXXXX")
		mkdir "$mount/deploy"
		echo sesame | tee "$mount/.env" >"$mount/deploy/.env"
		echo "{\"allowedRoots\": [{\"path\": \"~\", \"allowReadWrite\": true}], \"blockedPatterns\": $patterns}" \
			>"$CLAW_HOME/mount-allowlist.json"
		claw mount add --write "$mount"
		inside "cd '$mount' && mkdir node_modules && mv deploy node_modules && ! grep -rsq sesame ."

		PATH=$BUILD/bin:$PATH
		inside "cd '$mount' && ! grep -rsq sesame ."
		inside "cd '$mount' && ! grep -rsq sesame ."
		claw mount add --write "$mount"
		inside "cd '$mount' && touch new && grep -q sesame node_modules/deploy/.env"
	done
}

@test "a mount of 0.1.0 in which nothing was moved stays writable" {
	use_bwrap
	mkdir "$HOME/notes"
	echo sesame >"$HOME/notes/.env"
	claw mount add --write "$HOME/notes"
	inside true
	PATH=$BUILD/bin:$PATH
	inside "cd '$HOME/notes' && touch new && ! grep -rsq sesame ."
}
