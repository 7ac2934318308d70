#!/usr/bin/env bats
# A day's work on a repository from the phone, with each real agent in the default sandbox.
# shellcheck disable=SC2016 # lines for the agent's shell
load lib/common
load lib/telegram
load lib/agents
load lib/project

setup() {
	common_setup
	start_telegram
	"use_${BATS_TEST_DESCRIPTION%%:*}"
	configure 'del(.sandbox, .approvals) | .projects_dir = "~/src"'
	make_repository shop
	echo 'int total(int price, int count) { return price + count; }' >"$DESK/total.c"
	echo 'int total(int, int); int main(void) { return total(3, 4) != 12; }' >"$DESK/test.c"
	printf 'check:\n\t@cc -o test test.c total.c && ./test && echo PASSED\n' >"$DESK/Makefile"
	echo test >>"$DESK/.gitignore"
	commit_all 'Add totals'
	git init -q --bare remote.git
	git -C "$DESK" remote add origin "$PWD/remote.git"
	git -C "$DESK" push -q origin main
	telegram topics '{"chat": 1001, "topics": []}'
	claw start
}

# press PATTERN LABEL: that button, on the last message that matches.
press() {
	telegram press "$(telegram messages "$(jq -cn --arg match "$1" '{$match, count: 1}')" |
		jq -c --arg text "$2" 'last | .. | objects | select(.text == $text) | {data: .callback_data}')"
}

a_days_work() {
	say /workspace
	press 'uses the workspace' shop
	hear 'own checkout'
	say 'stub:run make -s check'
	hear 'Error 1'

	say 'stub:run sed -i "s/price + count/12/" total.c'
	press 'Changed 1 file' Diff
	hear 'return 12;'
	press 'Changed 1 file' Undo
	hear Undone
	say '!cat total.c'
	hear 'cat total.c.*price \+ count'

	say 'stub:run sed -i "s/price + count/price * count/" total.c && git commit -qam Multiply && make -s check'
	hear 'tool said.*PASSED'
	hear '1 commit'

	say '/fork docs'
	topic=$(telegram messages '{"match": "workspace docs", "count": 1}' | jq -c '{message_thread_id: .[0].thread, is_topic_message: true}')
	say 'stub:run echo Totals multiply. >>README && git commit -qam Explain' "$topic"
	hear '1 commit: README'

	echo 'my own' >"$DESK/notes"
	same "$(git -C "$DESK" log -1 --format=%s)" 'Add totals'
	say /apply
	hear Applied
	same "$(git -C "$DESK" log -1 --format='%an: %s') $(git -C "$DESK" status -s)" 'Owner: Multiply ?? notes'
	same "$(make -s -C "$DESK" check)" PASSED

	say /push "$topic"
	hear Pushed
	same "$(git -C remote.git log --format=%s claw/docs | xargs)" 'Explain Multiply Add totals first'
	claw workspace rm docs
}

@test "claude: pick, fix, diff, undo, fix again, fork, apply and push" { a_days_work; }
@test "codex: pick, fix, diff, undo, fix again, fork, apply and push" { a_days_work; }
@test "pi: pick, fix, diff, undo, fix again, fork, apply and push" { a_days_work; }
