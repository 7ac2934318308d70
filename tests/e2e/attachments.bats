# A file that someone sends is kept whole, and no part of a copy stays behind.
load lib/common
load lib/telegram
load lib/intake

setup() {
	common_setup
	start_telegram
	UPLOADS=$CLAW_HOME/workspaces/main/uploads
}

# small_disk DIRECTORY SIZE
small_disk() {
	mkdir -p "$1"
	cp -a "$1" before
	mount -t tmpfs -o "size=$2" tmpfs "$1" || skip 'cannot mount a small disk'
	SMALL=$1
	cp -a before/. "$1"
}

send_big() {
	document big '{caption: "look"}' '{size: 5000000}'
}

sizes() {
	find "$@" -type f -exec wc -c {} \; | cut -d ' ' -f 1 | xargs
}

@test "on a disk with room for one copy, the agent gets that one" {
	small_disk "$CLAW_HOME" 8m
	use_command cat
	configure --arg spare "$CLAW_HOME/spare" '.upload_dir = $spare'
	send_big
	pipeline claw claw-tg-recv claw-run-agent claw-send
	contains "$(hear look)" "$UPLOADS/big"
	eventually no_files_left
	same "$(sizes "$UPLOADS" "$CLAW_HOME/spare")" 5000000
}

@test "a file that the workspace has no room for is kept for /retry" {
	small_disk "$CLAW_HOME/workspaces" 3m
	send_big
	pipeline claw claw-tg-recv claw-run-agent claw-send
	hear 'No space left.*/retry'
	same "$(sizes "$UPLOADS")" ''
	same "$(turns)" ''
	mount -o remount,size=8m "$SMALL"
	say /retry
	hear 'echo: look'
	same "$(sizes "$UPLOADS")" 5000000
}

@test "a download that does not fit says so, and arrives once there is room" {
	small_disk "$QUEUE" 3m
	send_big
	receive
	eventually logged 'No space left'
	mount -o remount,size=8m "$SMALL"
	got 'map(.files[]?.size)' '[5000000]'
	same "$(sizes "$QUEUE/files")" 5000000
}

@test "the part of a download that a killed receiver left is removed by the next" {
	document slow '{}' '{stalled: true}'
	receive
	calls download 1
	kill_receiver
	left=$(echo "$QUEUE"/files/*)
	receive
	eventually test ! -e "$left"
	telegram release
	got 'map(.files[]?.size)' '[13]'
	same "$(calls download | jq length)" 2
}

@test "a deploy key that did not fit leaves no empty file in the way of the next try" {
	local home=$CLAW_HOME/state/workspaces/main/home
	small_disk "$home" 64k
	not cp /dev/zero "$home/ballast"
	run ! claw ssh-key
	rm "$home/ballast"
	run -0 claw ssh-key
	same "$(cut -d ' ' -f 2 <<<"$output")" "$(ssh-keygen -yf "$home/.ssh/id_ed25519" | cut -d ' ' -f 2)"
}
