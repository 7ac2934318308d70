# Plays the runner's part to a driver.

# shellcheck disable=SC2034 # the tests use it
DRIVERS=$BUILD/libexec/claw/drivers

driver() {
	"$BUILD/libexec/claw/run-driver" "$@"
}

# Ends the last driver, if there is one, and starts another.
start_driver() {
	if [ -p requests ]; then
		exec 7>&-
		wait "${PID[driver]}"
		rm requests
	fi
	mkfifo requests
	: >events
	SEEN=0
	spawn driver requests events "$BUILD/libexec/claw/run-driver"
	exec 7>requests
}

# tell JQ-OBJECT
tell() {
	jq -cn "$@" >&7
}

# prompt TEXT [JQ-OBJECT]: in the session that the driver last named.
prompt() {
	tell --arg text "$1" --arg session "${SESSION:-}" \
		"{type: \"prompt\", \$text, approvals: \"never\"} + ({\$session} | select(.session != \"\") // {}) + ${2:-{\}}"
}

find_event() {
	tail -n +$((SEEN + 1)) events | grep -nE -m 1 "^\{\"type\":\"($1)\".*\}$"
}

# next TYPE[|TYPE]: waits for such an event, and sets EVENT.
next() {
	local found
	WITHIN=${WITHIN:-90} eventually find_event "$1" || { cat events && false; }
	found=$(find_event "$1")
	SEEN=$((SEEN + ${found%%:*})) EVENT=${found#*:}
	found=$(head -n "$SEEN" events | jq -r 'select(.type == "session").id' | tail -n 1)
	SESSION=${found:-${SESSION:-}}
}

field() {
	jq -rc "$1" <<<"$EVENT"
}

# The turn must end well. Sets ANSWER.
answered() {
	next 'done|failed'
	[ "$(field .type)" = "done" ] || { echo "$EVENT" && false; }
	# shellcheck disable=SC2034 # for the tests
	ANSWER=$(field .text)
}

turn() {
	prompt "$@"
	answered
}

# failed_with CAUSE
failed_with() {
	next 'done|failed'
	contains "$EVENT" "\"cause\":\"$1\""
}

# answer [JQ-OBJECT]: to the question just seen.
answer() {
	tell "{type: \"answer\", id: $(field '.id | tojson')} + ${1:-{\}}"
}
