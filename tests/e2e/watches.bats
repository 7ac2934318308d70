# Linux gives a user 128 inotify instances, and other programs may have taken them all.
load lib/common
load lib/telegram
load lib/sandbox

# with_instances COUNT COMMAND...: the limit is that of a new user namespace, not the machine's.
with_instances() {
	unshare --map-root-user sh -c 'echo "$0" >/proc/sys/user/max_inotify_instances && exec "$@"' "$@"
}

setup() {
	common_setup
	with_instances 0 true || skip 'it needs user namespaces'
}

@test "with no inotify instance left, claw send works" {
	same "$(with_instances 0 claw send hello)" 'echo: hello'
}

@test "with no inotify instance left, every stage hears of its work, and sleeps without it" {
	start_telegram
	configure '.channels.enabled = ["telegram"]'
	with_instances 0 claw start 3>&-
	say hello
	hear 'echo: hello'
	echo dropped >"$CLAW_HOME/inject/note.txt"
	hear 'echo: .*dropped'
	claw task add --at +1s timely
	hear 'echo: .*timely'
	not logged 'cannot watch'

	runner=$(pgrep -P "$(cat "$CLAW_HOME/state/supervisor")" claw-run-agent)
	asleep() {
		before=$(grep ctxt "/proc/$runner/status")
		sleep 1
		same "$(grep ctxt "/proc/$runner/status")" "$before"
	}
	eventually asleep
}

@test "with no inotify instance left, a sandbox's requests are served while it runs" {
	use_bwrap
	start_telegram
	with_instances 0 claw-sandbox sh -c 'sleep 1; timeout 10 claw task list'
}
