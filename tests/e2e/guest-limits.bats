# A shared workspace's limits. Every load is small and bounded, and the limits are set low.
# shellcheck disable=SC2016 # the lines are for the shell inside
load lib/common
load lib/sandbox
load lib/telegram
load lib/vendor

GUEST=guest-telegram-2

setup() {
	common_setup
	use_bwrap
	configure '.models.guest_env.ANTHROPIC_API_KEY = "guests"'
}

guest() {
	claw-sandbox -w $GUEST sh -c "$@"
}

# The kernel exempts root from the limit on processes, so root's test runs a copy as nobody.
become_ordinary_user() {
	[ "$(id -u)" = 0 ] || return 0
	mkdir prefix
	cp -R "$BUILD"/{bin,lib,libexec,share} prefix
	chmod a+x "$BATS_RUN_TMPDIR"
	chown -R 65534:65534 .
	guest() {
		setpriv --reuid=65534 --regid=65534 --clear-groups prefix/bin/claw-sandbox -w $GUEST sh -c "$@"
	}
}

@test "an ordinary user's guest can start only so many processes, whatever the owner runs" {
	configure '.sandbox.guest_processes = 20'
	become_ordinary_user
	run guest 'for i in $(seq 40); do sleep 20 & echo $i; done'
	contains "${output,,}" fork
	[ "$(grep -cx '[0-9]*' <<<"$output")" -eq 18 ] # with the shell and bubblewrap's init
	run guest 'ulimit -u 21 || ulimit -p 21'
	contains "$output" 'not permitted'
}

@test "root's guest is ended past that number" {
	[ "$(id -u)" = 0 ] || skip 'this needs root'
	configure '.sandbox.guest_processes = 20'
	run -137 guest 'for i in $(seq 40); do sleep 20 & done; wait'
	contains "$output" 'more than 20 processes (sandbox.guest_processes)'
}

@test "the memory of all its processes and its scratch files counts together, and the owner is told" {
	local hold='python3 -c "import time; held = b\"x\" * (25 << 20); time.sleep($1)"'
	configure '.sandbox.guest_memory = 80'
	start_telegram
	become_ordinary_user
	guest "$hold & $hold; wait" sh 1
	run -137 guest "$hold & setsid $hold & $hold" sh 20
	contains "$output" 'more than 80 MiB (sandbox.guest_memory)'
	grep -rq guest_memory "$QUEUE/outgoing"
	run -137 guest "for place in /tmp /dev/shm; do head -c 30M /dev/zero >\$place/file; done; $hold" sh 20
}

@test "memory that forked processes share counts once" {
	configure '.sandbox.guest_memory = 80'
	become_ordinary_user
	guest 'python3 -c "import os, time; held = b\"x\" * (25 << 20); os.fork(); os.fork(); os.fork(); time.sleep(1)"'
}

@test "the owner's workspaces have no such limits" {
	configure '.sandbox += {guest_memory: 10, guest_processes: 5}'
	inside 'head -c 30M /dev/zero >/tmp/file; for i in $(seq 10); do sleep 0.3 & done; wait'
}

@test "a guest's sandbox ends when the machine runs short of memory" {
	printf 'MemTotal: 8000000 kB\nMemAvailable: 4000000 kB\n' >meminfo
	# bubblewrap cannot mount /proc while a part of it is covered, so it gets a second, whole one.
	spawn guest /dev/null /dev/null unshare -rmpf --kill-child --mount-proc sh -c \
		'mkdir proc && mount -t proc proc proc && mount --bind meminfo /proc/meminfo && "$@"' sh \
		claw-sandbox -w $GUEST sh -c 'touch ready; sleep 60'
	eventually test -e "$CLAW_HOME/workspaces/$GUEST/ready"
	printf 'MemTotal: 8000000 kB\nMemAvailable:  700000 kB\n' 1<>meminfo
	eventually gone "${PID[guest]}"
	grep -q 'running out of memory' guest.err
}

@test "the three real agents run within the default limits" {
	start_vendor
	configure '.models.guest_env = .models.env + {ANTHROPIC_API_KEY: "sk-real", OPENAI_API_KEY: "sk-real"}'
	claw workspace add visitors --shared
	for provider in anthropic openai pi; do
		use_provider $provider
		contains "$(agent_runs 'grep processes /proc/self/limits' -w visitors)" 1024
	done
}

@test "Chromium runs within the default limits" {
	command -v chromium || skip 'Chromium is not installed'
	become_ordinary_user
	guest 'chromium --headless --disable-gpu --disable-background-networking --no-first-run \
		--disable-component-update --screenshot=page.png "data:text/html,hello"'
	[ -s "$CLAW_HOME/workspaces/$GUEST/page.png" ]
}
