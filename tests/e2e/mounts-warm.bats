# What changes on the host while a sandbox runs, and sandboxes at Linux's usual limits.
# shellcheck disable=SC2016 # the lines are for the shell inside
load lib/common
load lib/agents
load lib/sandbox
load lib/telegram

setup() {
	common_setup
	use_bwrap
	mkdir project
}

# save FILE TEXT: as editors do.
save() {
	echo "$2" >"$1.new"
	mv "$1.new" "$1"
}

edits_the_present_file() {
	"use_$1"
	echo old >notes
	claw mount add --write notes
	claw start
	claw send "stub:run echo first >>'$PWD/notes'"
	save notes saved
	claw send "stub:run echo second >>'$PWD/notes'"
	same "$(cat notes)" $'saved\nsecond'
}

@test "Claude Code edits the present file after a save by rename" { edits_the_present_file claude; }
@test "Codex edits the present file after a save by rename" { edits_the_present_file codex; }
@test "Pi edits the present file after a save by rename" { edits_the_present_file pi; }

@test "a warm agent follows a replaced directory, secret or allowlist, and otherwise stays" {
	use_claude
	echo old >project/.env
	claw mount add --write project
	claw start
	claw send "stub:run touch /tmp/warm '$PWD/project/new'"
	contains "$(claw send 'stub:run ls /tmp')" warm

	save project/.env sesame
	inside true # another sandbox must not make the warm one look current
	not contains "$(claw send "stub:run cat '$PWD/project/.env'")" sesame

	mv project old && mkdir project && echo cloned >project/file
	contains "$(claw send "stub:run cat '$PWD/project/file'")" cloned

	echo '{"allowedRoots": []}' >"$CLAW_HOME/mount-allowlist.json"
	contains "$(claw send "stub:run cat '$PWD/project/file'")" 'No such file'
}

@test "the warm agent of a removed workspace ends" {
	start_telegram
	use_runtime none
	claw start
	say '/workspace garden'
	hear garden
	say hello
	hear 'hello'
	presence=$CLAW_HOME/state/workspaces/garden/agent
	not flock -n "$presence" true
	eventually claw workspace rm garden
	eventually flock -n "$CLAW_HOME"/removed/garden.*/agent true
}

@test "an edit that missed a save in the middle of a turn is kept, and the owner is told" {
	start_telegram
	echo old | tee untouched >notes
	claw mount add --write notes
	claw mount add --write untouched
	stay
	save notes saved
	save untouched saved
	tell "echo late >>'$PWD/notes'"
	echo exit >&7
	wait "${PID[stay]}"
	same "$(cat "$WORKSPACE"/rescued/*)" $'old\nlate'
	claw-send -q --once </dev/null
	contains "$(hear rescued/)" "$PWD/notes"
}

@test "the owner is told, once, of a mount that is left out" {
	start_telegram
	claw mount add project
	rmdir project
	inside true
	inside true
	claw-send -q --once </dev/null
	same "$(hear project | grep -c 'No such file')" 1
}

@test "with 1,024 descriptors, the mount that is one too many is refused, and the rest work" {
	mkdir -p {one,two,three}/{1..220}/.git/{hooks,objects}
	touch {one,two,three}/{1..220}/.git/{HEAD,config}
	ulimit -n 1024
	claw mount add --write one
	claw mount add --write two
	run -77 claw mount add --write three
	contains "$output" 'mount its parts'
	claw mount add three
	inside 'cd "$1"; touch two/220/new && ! touch two/220/.git/config && test -d three' sh "$PWD"
}

@test "requests are served when there is no inotify instance to be had" {
	unshare --user --map-root-user true || skip 'there are no user namespaces'
	start_telegram
	unshare --user --map-root-user sh -c 'echo 0 >/proc/sys/user/max_inotify_instances &&
		exec timeout 20 claw-sandbox sh -c "sleep 0.2; claw notify unwatched"'
	claw-send -q --once </dev/null
	hear unwatched
}

@test "a request waits for as long as its server lives, and no longer" {
	start_telegram
	claw workspace add main
	requests=$CLAW_HOME/state/workspaces/main/requests
	mkdir -p "$requests"
	# The client's sleeps take no time, except that they wait for the server's next sign of life.
	CLAW_REQUESTS=$requests spawn client /dev/null /dev/null sh -c '
		sleep() { until [ -d "$mine/served" ] || [ -e killed ]; do command sleep 0.02; done; }
		. "$0"' "$BUILD/share/claw/inside/claw" ask Colour red
	eventually compgen -G "$requests/new/*"
	spawn server /dev/null /dev/null "$BUILD/libexec/claw/serve-requests" main
	has_waited() { [ "$(cat "$requests"/waiting/*/pulse)" -gt 750 ]; }
	eventually has_waited
	kill -KILL "${PID[server]}"
	touch killed
	eventually grep 'host is not' client.err
}
