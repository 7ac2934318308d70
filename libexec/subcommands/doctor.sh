#!/bin/sh
# usage: claw doctor
# Check what goes wrong in practice, and say how to mend it
# Group: Setup
#
# The status is 1 if anything needs mending.
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"
# shellcheck source=lib/sh/channel.sh
. "$CLAW_PREFIX/lib/claw/channel.sh"
# shellcheck source=lib/sh/missing.sh
. "$CLAW_PREFIX/lib/claw/missing.sh"
no_arguments "$@"
need jq

LOW_DISK_KIB=204800
healthy=true

good() {
	printf 'ok    %s\n' "$1"
}

note() {
	printf 'note  %s\n' "$1"
}

# bad WHAT [FIX]
bad() {
	printf 'FAIL  %s\n' "${1#claw: }" | sed '2,$s/^/      /'
	[ -z "${2:-}" ] || printf '      Fix: %s\n' "$2"
	healthy=false
}

# Runs a command with only the variables that systemd, launchd or cron would give it. claw's own
# launchers keep this shell's PATH, so the runtime that is on it counts as found.
as_service() {
	path=/usr/bin:/bin
	for runtime in bwrap podman docker container; do
		! at=$(command -v $runtime) || path=$path:${at%/*}
	done
	env -i HOME="$HOME" PATH="$path" CLAW_HOME="$CLAW_HOME" CLAW_WORKSPACE=main "$@"
}

# check_token KEY: of $channel.
check_token() {
	key=channels.$channel.$1
	if ! found=$("$LIBEXEC/channels/$channel/probe" "$1" 2>&1); then
		case $found in
		*'cannot reach'*) bad "$found" 'check the network, and any https_proxy' ;;
		*) bad "$found" "claw config set $key" ;;
		esac
		return
	fi
	case $1 in
	bot_token) good "$channel knows the bot as @$(echo "$found" | sed -n 1p)" ;;
	*) good "$channel accepts the $1" ;;
	esac
	as_service "$LIBEXEC/settings" get "$key" | grep -q . ||
		bad "$channel's token is only in this shell, where a service will not see it" "claw config set $key"
	hook_doctor "$(echo "$found" | sed -n 2p)"
}

check_channel() {
	for token_key in $(token_keys); do
		check_token "$token_key"
	done
	advice=$(fact "$1.advice") trouble=$(fact "$1.detail")
	[ -z "$advice" ] || bad "$advice"
	case $trouble in
	'') [ "$(fact "$1.heard")" != false ] || bad "$1 is not being heard" 'claw restart' ;;
	*'another poller'*) bad "$1: $trouble" 'stop the other program that uses this token' ;;
	*) bad "$1: $trouble" "see 'claw logs $1'" ;;
	esac
}

check_agent() {
	provider=$(setting models.provider)
	if ! said=$(as_service "$CLAW_PREFIX/bin/claw-sandbox" --check 2>&1); then
		bad "sandbox: ${said#claw-sandbox: }"
		return
	fi
	good "sandbox: $said"
	if said=$(as_service "$LIBEXEC/run-driver" --check 2>&1 </dev/null) || [ $? -eq 69 ]; then
		good "agent: ${said:-$provider}"
	elif "$LIBEXEC/run-driver" --check >/dev/null 2>&1 </dev/null; then
		bad "the agent works in this shell, but not as a service: $said" \
			"'claw setup' records its path and PATH; a key goes in models.env"
	else
		bad "agent: $said"
	fi
	said=$("$LIBEXEC/check-model" "$provider" "$(setting "models.$provider.model")" 2>&1) || note "${said#claw: }"
}

# all_bad LINES
all_bad() {
	while IFS= read -r line; do
		[ -z "$line" ] || bad "$line"
	done <<-END
		$1
	END
}

check_saved() {
	mistakes=$("$LIBEXEC/settings" check)
	[ -n "$mistakes" ] || good 'the settings are valid'
	all_bad "$mistakes"
	env_file_advice | while IFS= read -r line; do note "$line"; done
}

check_files() {
	open=$(find "$CLAW_HOME/." -prune \( -perm -040 -o -perm -004 -o -perm -020 -o -perm -002 -o -perm -010 -o -perm -001 \))
	if [ -n "$open" ]; then
		bad "others can get into $CLAW_HOME" "chmod 700 $(quote "$CLAW_HOME")"
	else
		good "$CLAW_HOME is private"
	fi
	foreign=$(find "$CLAW_HOME/" -name workspaces -prune -o ! -user "$(id -u)" -print | head -n 1)
	[ -z "$foreign" ] || bad "$foreign belongs to another user" "sudo chown -R $(id -un) $(quote "$CLAW_HOME")"
	for file in "$CLAW_HOME"/commands/* "$CLAW_HOME"/drivers/* "$CLAW_HOME"/drivers/*/driver; do
		[ ! -f "$file" ] || [ -x "$file" ] || bad "$file is not executable" "chmod +x $(quote "$file")"
	done
	for file in "$CLAW_HOME"/commands/*; do
		said=$("$LIBEXEC/find-command" -- "${file##*/}" 2>&1) || [ $? -ne 78 ] || bad "$said"
	done
	all_bad "$(missing_places)"

	free=$(df -Pk "$CLAW_HOME" | awk 'NR == 2 { print $4 }')
	if [ "$free" -lt $LOW_DISK_KIB ]; then
		bad "only $((free / 1024)) MiB of disk is free" 'make room; until then no message is accepted that cannot be stored'
	else
		good "$((free / 1024)) MiB of disk is free"
	fi
}

check_queues() {
	failed=$(fact failed) skipped=$(fact skipped)
	[ "$failed" -eq 0 ] ||
		bad "$failed failed in queue/failed" "see 'claw queue list failed', and 'claw queue retry ID' or 'claw queue drop ID'"
	[ "$skipped" -eq 0 ] ||
		note "$skipped in queue/skipped, which a filter dropped; if not by design, see 'claw queue list skipped' and 'claw queue retry ID'"
	for stray in "$CLAW_HOME"/queue/incoming/* "$CLAW_HOME"/queue/outgoing/* "$CLAW_HOME"/queue/outgoing/*/*; do
		[ -f "$stray" ] || continue
		case ${stray%/*} in
		*/queue/outgoing) bad "$stray is in no queue" "claw queue put outgoing <$(quote "$stray")" ;;
		*) bad "$stray is beside new/, where nothing reads it" "mv $(quote "$stray") $(quote "${stray%/*}/new/")" ;;
		esac
	done
	all_bad "$(fact problem)"
	if [ "$(fact running)" = true ]; then
		good 'claw is running'
	elif [ -n "$channels" ]; then
		bad 'claw is not running, so no chat is heard' "'claw start', or 'claw service install'"
	fi
}

if ! status=$("$LIBEXEC/status" --json 2>&1); then
	bad "$status" 'edit that file or variable; claw-settings(5) has the keys'
	exit 1
fi
check_saved
facts=$(printf '%s' "$status" | jq -r '
	(.queue | "failed \(.failed)", "skipped \(.skipped)"), "running \(.running or .pipelineUptime != null)",
	"problem \(.problems[] | select(startswith("no turn can run") | not))",
	(select(.running).channels | to_entries[] | "\(.key).heard \(.value.running)"),
	(.channels | to_entries[] | "\(.key).advice \(.value.advice // "" | gsub("\n"; " "))",
		"\(.key).detail \(.value.detail // "" | gsub("\n"; " "))")')
# fact NAME: prints its value, from the lines above.
fact() {
	printf '%s\n' "$facts" | sed -n "s/^$1 //p"
}

channels=$(setting channels.enabled)
for name in $(manifest_names channels); do
	use_channel "$name"
	case " $channels " in
	*" $channel "*) check_channel "$channel" ;;
	*)
		key=$(token_keys | head -n 1)
		[ -z "$key" ] || [ -z "$(setting "channels.$channel.$key")" ] ||
			note "$channel has a token, but is not heard until it is in channels.enabled"
		;;
	esac
done
check_agent
check_files
check_queues
$healthy
