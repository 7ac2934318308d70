# What every test starts from: a scratch home, the staged claw on PATH, and ways to wait.
# shellcheck disable=SC2034 # the tests use these variables
bats_require_minimum_version 1.5.0

TESTS=$(cd "${BASH_SOURCE[0]%/*}/../.." && pwd)
FAKES=$TESTS/fakes
TOOLS=$TESTS/tools/node_modules

common_setup() {
	cd "$BATS_TEST_TMPDIR" || return
	export HOME=$PWD/home CLAW_HOME=$PWD/home/.claw PATH=$BUILD/bin:$PATH
	export ASAN_OPTIONS=log_path=$PWD/sanitizer UBSAN_OPTIONS=log_path=$PWD/sanitizer
	QUEUE=$CLAW_HOME/queue LEDGER=$PWD/ledger
	mkdir -p "$CLAW_HOME"
	: >"$LEDGER"
	# Outside a sandbox, so that the fake agent and the test can share files.
	jq -n --arg agent "$FAKES/claude.py" --arg ledger "$LEDGER" '{sandbox: {runtime: "none"},
		approvals: "never", models: {anthropic: {path: $agent}, env: {FAKE_LEDGER: $ledger}}}' \
		>"$CLAW_HOME/settings.json"
}

common_teardown() {
	local pid
	cd "$BATS_TEST_TMPDIR" || return
	[ -n "${BATS_TEST_COMPLETED:-}" ] || tail -n 30 ./*.err "$CLAW_HOME"/logs/*.log 2>/dev/null || true
	[ ! -s "$CLAW_HOME/state/supervisor" ] || claw stop || true
	for pid in "${SPAWNED[@]}"; do
		kill "$pid" 2>/dev/null || true
	done
	for pid in "${SPAWNED[@]}"; do
		wait "$pid" 2>/dev/null || true
	done
	[ -z "${SMALL:-}" ] || umount -l "$SMALL" # a small disk that the test has mounted
	# This must come last, as bats heeds only the last status here.
	# These lines are from a leak check that a kill cut short, or that cannot run under strace.
	! cat ./sanitizer.* 2>/dev/null | grep -v -e 'Unable to get registers' -e '==HINT: ' \
		-e 'LeakSanitizer has encountered a fatal error'
}

setup() {
	common_setup
}

teardown() {
	common_teardown
}

# configure [JQ-OPTION...] FILTER: edits the settings.
configure() {
	jq "$@" "$CLAW_HOME/settings.json" >"$CLAW_HOME/settings.new"
	mv "$CLAW_HOME/settings.new" "$CLAW_HOME/settings.json"
}

# Makes a shell line the agent.
use_command() {
	configure --arg run "$1" '.models += {provider: "command", command: {run: $run}}'
}

# spawn NAME INPUT OUTPUT COMMAND...: in the background, as ${PID[NAME]}, until the test ends.
declare -gA PID
spawn() {
	"${@:4}" <"$2" >"$3" 2>>"$1.err" 3>&- 7>&- &
	PID[$1]=$!
	SPAWNED+=($!)
}

# pipeline NAME 'STAGE'...: joined by pipes, as ${PID[NAME.1]} and so on, into NAME.out.
pipeline() {
	local name=$1 input=${INPUT:-/dev/null} output stage n=0
	shift
	for stage; do
		n=$((n + 1)) output=$name.out
		if [ $n -lt $# ]; then
			output=$(mktemp -u pipe.XXXXXX)
			mkfifo "$output"
		fi
		spawn "$name.$n" "$input" "$output" bash -c "exec $stage"
		input=$output
	done
}

# serve NAME COMMAND...: starts a server, and sets ADDRESS to the line that it prints.
serve() {
	rm -f "$1.address"
	mkfifo "$1.address"
	spawn "$1" /dev/null "$1.address" "${@:2}"
	read -r ADDRESS <"$1.address"
}

# Waits for a command to succeed.
eventually() {
	local deadline=$((SECONDS + ${WITHIN:-60}))
	until "$@" >/dev/null 2>&1; do
		if [ $SECONDS -ge $deadline ]; then
			echo "never came true: $*" >&2
			"$@"
			return
		fi
		sleep 0.02
	done
}

# Unlike !, this fails a test. Only status 1 is a no: any other is a fault, such as a missing file or
# a mistyped command. Where another is expected, use run -STATUS.
not() {
	local status=0
	"$@" || status=$?
	[ $status = 1 ] || { echo "status $status, not 1: $*" >&2 && false; }
}

same() {
	[ "$1" = "$2" ] || { printf 'got:      %s\nexpected: %s\n' "$1" "$2" >&2 && false; }
}

# An empty text is a fault rather than a no, as it is also what a failed $(...) gives.
contains() {
	[[ $1 && $2 ]] || { echo "an empty text: contains '$1' '$2'" >&2 && return 2; }
	[[ $1 == *"$2"* ]] || { printf 'got:     %s\nwithout: %s\n' "$1" "$2" >&2 && false; }
}

# nowhere PATTERN PATH... [GREP-OPTION...]: no file there has it. Each path must exist, but a running
# claw may remove a file below it during the search.
nowhere() {
	local path
	for path in "${@:2}"; do
		[[ $path == -* ]] || ls -d "$path" >/dev/null || return
	done
	same "$(grep -rlsE -e "$@")" ''
}

# satisfies [JQ-OPTION...] FILTER [FILE]: as jq -e, which in jq 1.6 succeeds if there is no input.
satisfies() {
	local result
	result=$(jq -e "$@") || return
	[ -n "$result" ] || { echo "no input for: $*" >&2 && return 2; }
}

gone() {
	[ "$1" -gt 0 ] || return 2
	[[ $(ps -o stat= -p "$1") =~ ^(Z.*)?$ ]]
}

descendants() {
	local child
	for child in $(pgrep -P "$1"); do
		echo "$child"
		descendants "$child"
	done
}

# holds COUNT DIRECTORY...: that many records are there.
holds() {
	same "$(find "${@:2}" -name '*.json' 2>/dev/null | wc -l)" "$1"
}

logged() {
	grep -q -- "$1" "$CLAW_HOME"/logs/*.log
}

# A typed answer counts only once the sender has noted that its question is in the chat.
questions_sent() {
	local question
	for question in "$CLAW_HOME"/state/questions/*.json; do
		[ -e "${question%.json}.sent" ] || return
	done
}

status_is() {
	claw status --json | satisfies "$1"
}

# The prompts that reached the fake agent, one a line.
turns() {
	jq -r .text "$LEDGER"
}

ran() {
	turns | grep -qF -- "$1"
}

# record CHANNEL MESSAGE [JQ-OBJECT]
record() {
	jq -cn --arg channel "$1" --arg message "$2" "{\$channel, \$message} + ${3:-{\}}"
}

# control ADDRESS NAME [JSON]: steers a fake.
control() {
	curl -sS --fail-with-body --http1.1 -k --data-binary @- "$1/_/$2" <<<"${3:-{\}}"
}
