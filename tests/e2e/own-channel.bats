load lib/common

@test "the example channel carries a conversation, and ends with all that it started" {
	claw start
	spawn channel /dev/null /dev/null python3 -c 'import os, sys; os.setsid(); os.execv(sys.argv[1], sys.argv[1:])' \
		"$BUILD/share/claw/etc/folder-channel.sh" chat
	eventually test -p chat/in
	printf '%s\n' 'price is $(echo 5) "ok"' '' >chat/in
	echo second >chat/in
	eventually grep -q second chat/out
	same "$(cat chat/out)" $'echo: price is $(echo 5) "ok"\necho: second'
	eventually holds 0 "$QUEUE/outgoing/folder"

	started=$(descendants "${PID[channel]}" | grep .)
	kill "${PID[channel]}"
	for pid in $started; do
		eventually gone "$pid"
	done
}
