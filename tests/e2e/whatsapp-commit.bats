# WhatsApp sends a message until it has a receipt, so the bridge must have it on disk by then.
load lib/common
load lib/whatsapp

setup() {
	common_setup
	start_whatsapp_server
	STATE=$CLAW_HOME/$WA_STATE
	wa_link
}

receipts_for() {
	whatsapp calls | jq --arg id "$1" 'map(select(.id == $id and (.method | test("receipt|ack")))) | length'
}

@test "a kill just before or after the commit loses nothing, in a direct chat or a group" {
	configure --arg group "$WA_GROUP" '.channels.whatsapp.groups = [$group]'
	cat >crash.mjs <<-'EOF'
		import fs from "node:fs";
		const rename = fs.renameSync;
		function dieOnce(when) {
		  if (!fs.existsSync(`${process.env.KILLS}/${when}`)) return;
		  fs.rmSync(`${process.env.KILLS}/${when}`);
		  process.kill(process.pid, "SIGKILL");
		}
		fs.renameSync = (from, to) => {
		  if (to.startsWith("inbox/")) dieOnce("before");
		  rename(from, to);
		  if (to.startsWith("inbox/")) dieOnce("after");
		};
	EOF
	mkdir kills
	KILLS=$PWD/kills NODE_OPTIONS="--import $PWD/crash.mjs" spawn recv /dev/null records claw-wa-recv
	for chat in "$WA_OWNER" "$WA_GROUP"; do
		touch kills/before kills/after
		wa_say "@Andy in $chat" "{chat: \"$chat\"}"
		eventually grep -q "in $chat" records
		wa_say '@Andy and then' "{chat: \"$chat\"}"
		eventually grep -q "$chat.*and then" records
		same "$(ls kills)" ''
	done
	same "$(wc -l <records)" 4
}

@test "on a full disk no receipt leaves until the message is stored" {
	mount -t tmpfs -o size=64k tmpfs "$STATE/inbox" || skip 'cannot mount a small disk'
	not cp /dev/zero "$STATE/inbox/ballast"
	spawn recv /dev/null records claw-wa-recv
	wa_say precious '{id: "3AB"}'
	eventually logged ENOSPC
	same "$(receipts_for 3AB)" 0
	rm "$STATE/inbox/ballast"
	eventually grep -q precious records
	umount -l "$STATE/inbox"
}

@test "a message too large to pass on gets a notice" {
	spawn recv /dev/null records claw-wa-recv
	jq -n '{text: ("\u0001" * 800000)}' | curl -sS --fail-with-body --data-binary @- "$WHATSAPP/_/say"
	eventually grep -q 'cannot read' records
}
