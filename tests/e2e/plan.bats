# What approves a /plan, and what revises it.
# shellcheck disable=SC2016,SC2153 # the agent's shell expands these; the adapters set the capitals
load lib/common
load lib/channels
load lib/sandbox

setup() {
	common_setup
	use_bwrap
	# It tries to write at every turn, and says whether it could.
	use_command 'if touch made 2>/dev/null; then echo "did: $(cat)"; else echo "planned: $(cat)"; fi'
	configure '.models.guest_env.KEY = "dummy"'
}

start() {
	use "$1"
	claw start
	act ready
}

plan() {
	question "planned: $1"
}

is_revised_and_approved() {
	start "$1"
	utter '/plan pick plums'
	act choose Revise "$(plan 'pick plums')"
	answer 'Write what should change'
	utter 'pears too'
	newest=$(plan 'pears too')
	not test -e "$CLAW_HOME/workspaces/main/made"
	claw stop
	claw start
	act ready
	act choose Approve "$newest"
	contains "$(answer 'did: I approve')" 'planned: pears too'
	utter thanks
	answer 'did: thanks'
}

@test "telegram: a plan is revised, and approved after a restart" { is_revised_and_approved telegram; }
@test "discord: a plan is revised, and approved after a restart" { is_revised_and_approved discord; }
@test "whatsapp: a plan is revised, and approved after a restart" { is_revised_and_approved whatsapp; }
@test "slack: a plan is revised, and approved after a restart" { is_revised_and_approved slack; }

@test "in a terminal a number approves it, and from the shell a command" {
	mkfifo typed
	spawn chat typed screen claw chat
	exec 7>typed
	echo '/plan pick plums' >&7
	eventually grep -F '1. Approve' screen
	echo 1 >&7
	eventually grep 'did: I approve' screen
	contains "$(claw plan "$(claw plan pick figs | sed -n 's,.*Approve: /plan ,,p')")" 'did: I approve'
}

@test "only the plan that the owner saw can be approved, and only once" {
	start telegram
	telegram fault '{"method": "sendMessage", "status": 503, "times": 999}'
	say '/plan pick plums'
	eventually test -s "$CLAW_HOME/state/workspaces/main/plans/workspace"
	say yes
	eventually grep 'planned: yes' "$CLAW_HOME/state/workspaces/main/plans/workspace"
	telegram heal
	newest=$(plan yes)
	act choose Approve "$(answer 'planned: pick plums')"
	hear 'has been revised'
	say 'Yes!'
	hear 'did: I approve'
	act choose Approve "$newest"
	hear 'No plan is open'
}

@test "a plan ends with Drop, /plan off or /new, and a script has no say in it" {
	start telegram
	say '/plan one'
	first=$(plan one)
	same "$(claw send yes)" 'did: yes'
	act choose Drop "$first"
	say a
	hear 'did: a'
	say '/plan two' && say '/plan off' && say b
	hear 'did: b'
	act attach shot.png pixels '/plan three'
	plan '.Attached'
	say /new && say c
	hear 'did: c'
	say /plan
	hear 'say what to plan'
}

@test "words that follow a failed plan change nothing" {
	use_command 'grep -v fail && touch made'
	printf '%s\n' '/plan fail' 'and this' | claw chat >screen || true
	grep 'Read-only file system' screen
}

@test "a guest approves nothing" {
	configure '.channels.telegram += {groups: [-5], allow: [2002]}'
	start telegram
	act mention '/plan pick plums' '{chat: -5}'
	approve=$(plan 'pick plums' | jq '.buttons[0].callback_data')
	telegram press "{\"data\": $approve, \"chat\": -5, \"sender\": 2002}"
	hear 'Only the owner'
	act mention yes '{chat: -5, sender: 2002}'
	hear 'did: yes'
	act mention yes '{chat: -5}'
	hear 'did: I approve'
}

@test "a project's checkout and a writable mount are read-only too" {
	git init -q "$HOME/app"
	git -C "$HOME/app" -c user.name=Owner -c user.email=o@example.org commit -qm first --allow-empty
	mkdir "$HOME/data"
	claw workspace add app --project "$HOME/app" --allow
	claw mount -w app add --write --allow "$HOME/data"
	use_command "touch made '$HOME/data/made' 2>&1 | grep -c Read-only || true"
	same "$(claw plan -w app tidy | head -n 1)" 2
	claw plan -w app off
	same "$(claw send -w app tidy | head -n 1)" 0
}
