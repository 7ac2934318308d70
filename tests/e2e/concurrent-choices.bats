# Commands run side by side, and several of them rewrite one file.
load lib/common

setup() {
	common_setup
}

# at_once FUNCTION WORD...: calls it for each word.
at_once() {
	local word pid pids=()
	for word in "${@:2}"; do
		"$1" "$word" >/dev/null 3>&- &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do wait "$pid"; done
}

conversation() {
	CLAW_TOPIC=seven "$BUILD/libexec/claw/conversation" "$@"
}

choose_model() {
	conversation set "models.$1.model" "$1"
}

name_session() {
	CLAW_TOPIC=$1 "$BUILD/libexec/claw/sessions" name "topic $1"
}

@test "choices that are made at the same time in one conversation all hold" {
	at_once choose_model anthropic openai pi opencode gemini qwen
	same "$(conversation get models.{anthropic,openai,pi,opencode,gemini,qwen}.model | xargs)" \
		'anthropic openai pi opencode gemini qwen'
}

@test "sessions that are named at the same time all keep their names" {
	at_once name_session {1..8}
	for topic in {1..8}; do
		contains "$(CLAW_TOPIC=$topic claw session)" "name: topic $topic"
	done
}

@test "a /new that comes while a turn is saving its session's id still holds" {
	local sessions=$CLAW_HOME/state/workspaces/main/sessions
	is_saving() { compgen -G "$sessions/.anthropic.*" || test -e "$sessions/anthropic"; }
	record cli hello >message
	ASAN_OPTIONS=detect_leaks=0 spawn runner message reply strace -o /dev/null \
		-e trace=/^rename -e inject=/^rename:delay_enter=200000 claw-run-agent
	eventually is_saving
	"$BUILD/libexec/claw/sessions" new
	wait "${PID[runner]}"
	contains "$(claw session)" 'anthropic (new)'
}
