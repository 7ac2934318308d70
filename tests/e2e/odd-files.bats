# No one file in a queue holds up the others.
load lib/common

as_root() {
	[ "$(id -u)" = 0 ] || skip "only root can make another user's file"
	unprivileged true || skip 'it needs setpriv'
}

# Root without its powers is an ordinary user.
unprivileged() {
	timeout -k 1 90 setpriv --bounding-set=-all --inh-caps=-all "$@"
}

setup() {
	common_setup
	record irc behind | claw-queue put >/dev/null
	ODD=$QUEUE/incoming/new/0.json
}

@test "another user's record runs once, in its place" {
	as_root
	record irc theirs '{id: "x"}' | tee "$ODD" >"$QUEUE/incoming/new/00.json"
	chown nobody "$QUEUE"/incoming/new/0*.json
	chmod 644 "$QUEUE"/incoming/new/0*.json
	unprivileged claw-run-agent -q --once
	same "$(turns)" $'theirs\nbehind'
	holds 0 "$QUEUE/incoming"
}

@test "another user's directory is reported once, and passed over in both wirings" {
	as_root
	install -d -o nobody "$ODD"
	run -65 unprivileged claw-run-agent </dev/null
	unprivileged claw-run-agent -q --once
	same "$(turns)" behind
	holds 1 "$QUEUE/failed"
}

@test "a record that cannot be moved is reported, and left" {
	as_root
	record irc stuck >"$ODD"
	chown nobody "$ODD" "$QUEUE/incoming/new"
	chmod 644 "$ODD"
	chmod 1777 "$QUEUE/incoming/new"
	run -0 unprivileged claw-run-agent -q --once
	contains "$output" 0.json
	same "$(turns)" behind
	[ -e "$ODD" ]
}

@test "a link that leads nowhere, or to itself, is set aside" {
	ln -s nowhere "$ODD"
	ln -s 1.json "$QUEUE/incoming/new/1.json"
	timeout -k 1 90 claw-run-agent -q --once
	same "$(turns)" behind
	holds 2 "$QUEUE/failed"
}

@test "a record that is spoiled while it waits is set aside, and the owner is told" {
	configure '.channels = {enabled: ["telegram"], telegram: {bot_token: "1:unused-by-a-runner", owners: [1]}}'
	record irc "fake:until $PWD/go" >"$ODD"
	spawn runner /dev/null /dev/null claw-run-agent -q --once
	eventually ran fake:until
	echo nonsense >"$QUEUE/incoming/new/$(ls "$QUEUE/incoming/new")"
	touch go
	wait "${PID[runner]}"
	grep -r 'set aside' "$QUEUE/outgoing/telegram"
}

@test "a file system without hard links is refused at the start" {
	[ "$(uname)" = Linux ] || skip 'it needs LD_PRELOAD'
	cc -shared -fPIC -o no-links.so -x c - <<-'END'
		#include <errno.h>
		int link(const char *from, const char *to) { errno = EPERM; return -1; }
	END
	for command in 'claw run' 'claw send hello' 'claw-run-agent -q --once' claw-inject; do
		ASAN_OPTIONS+=:verify_asan_link_order=0 LD_PRELOAD=$PWD/no-links.so run -78 timeout -k 1 90 sh -c "exec $command"
		contains "$output" 'hard links'
	done
	holds 1 "$QUEUE/incoming/new"
}

@test "a reply that its message's own fields make too long does not hold up later ones" {
	use_command 'seq 20000'
	{ printf '{"channel":"irc","message":"m","bulk":"' && head -c 16777000 /dev/zero | tr '\0' x && echo '"}'; } >"$ODD"
	timeout -k 1 90 claw-run-agent -q --once
	same "$(jq -r '.message[-5:]' "$QUEUE"/outgoing/irc/new/*)" $'20000\n20000'
}
