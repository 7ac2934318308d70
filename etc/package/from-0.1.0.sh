# shellcheck shell=sh disable=SC2154 # install.sh sets $prefix, $claw, $home and $typed
# For install.sh. A running 0.1.0 cannot start an agent from later files, and knows no
# `restart --when-idle`. So it is stopped between turns, and the new release is started afterwards.

old_status() {
	"$prefix/libexec/claw/report" --json | jq -e "$1" >/dev/null
}

old_release_runs() {
	[ -x "$prefix/libexec/claw/report" ] && [ -d "$home" ] && old_status '.running or .pipelineUptime'
}

old_tmux() (
	cd "$home/state" && tmux -S ./tmux.sock "$@" 2>/dev/null
)

# No turn starts without its workspace's lock. Commands take none, but lie in cur/ while they run.
stop_if_idle() {
	# shellcheck disable=SC2016
	set -- sh -c '[ -z "$(ls "$CLAW_HOME/queue/incoming/cur")" ] && "$0" --stop' "$prefix/libexec/claw/supervise"
	mkdir -p "$home/state/workspaces/main"
	for workspace in "$home"/state/workspaces/*/; do
		set -- flock -n "${workspace}lock" "$@"
	done
	"$@"
}

stop_old_release() {
	if [ -n "${CLAW_ROLE:-}${CLAW_REQUESTS:-}" ]; then
		die 75 'claw 0.1.0 cannot be upgraded from a chat, as it must stop; run this in a terminal'
	elif old_status .pipelineUptime ||
		! { old_tmux has-session || [ -e "$home/state/service/systemd" ] || [ -e "$home/state/service/launchd" ]; }; then
		die 75 "claw 0.1.0 is running, but not through 'claw start'; stop it, and run this again"
	fi
	# Only the tmux server has the variables of the shell that started claw, so it must stay.
	old_tmux set-option -g exit-empty off || true
	echo 'claw 0.1.0 is stopped as soon as it has nothing to do. Until then, Ctrl-C is safe.'
	until stop_if_idle; do sleep 1; done
}

start_new_release() {
	# shellcheck disable=SC2016
	old_tmux run-shell '"$CLAW_PREFIX/libexec/claw/keep-environment"' || true
	old_tmux kill-server || true
	"$prefix/bin/claw-sandbox" --check >/dev/null ||
		die 78 "claw stays stopped, so that no turn fails; once that is mended, run: $typed start"
	"$claw" start
}
