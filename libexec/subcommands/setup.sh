#!/bin/sh
# usage: claw setup [OPTION...]
# Choose the channels and the agent, and pair with the owner
# Group: Setup
#
# You can run it again at any time, with your settings as the defaults. Options give the answers:
#
#   --channels LIST           any of @CHANNELS@, with commas; or none
#   --token-file CHANNEL=FILE a bot token; - is stdin
#   --owner CHANNEL=ID        instead of pairing
#   --provider NAME           anthropic, openai, pi, opencode, gemini, qwen or command
#   --agent PATH              the agent's program; for the provider command, a shell line
#   --install-agent           with npm, if it is missing
#   --model NAME              default is the agent's own
#   --mcp-servers LIST        your MCP servers that the agent may use, with commas; or none
#   --projects DIR            where your repositories are, for /workspace to offer; or none
#   --timezone ZONE
#   --heartbeat SECONDS       0 is off
#   --sandbox RUNTIME         auto, bwrap, srt, podman, docker, container or none
#   --no-start                only write the settings
#   --yes                     ask nothing
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"
# shellcheck source=lib/sh/channel.sh
. "$CLAW_PREFIX/lib/claw/channel.sh"
# shellcheck source=lib/sh/dialogue.sh
. "$CLAW_PREFIX/lib/claw/dialogue.sh"
# shellcheck source=lib/sh/setup-channels.sh
. "$CLAW_PREFIX/lib/claw/setup-channels.sh"
# shellcheck source=lib/sh/setup-agent.sh
. "$CLAW_PREFIX/lib/claw/setup-agent.sh"

# Each answer is saved whole as it comes, so Ctrl-C loses only the question on the screen.
save() {
	case $1:$(lower "$2") in models.*.model:default | projects_dir:none) set -- "$1" '' ;; esac
	case $1 in models.*.model) "$LIBEXEC/check-model" "$provider" "$2" || return 78 ;; esac
	printf '%s' "$2" | "$LIBEXEC/settings" set "$1"
}

# choose_setting KEY QUESTION GIVEN [FALLBACK]: asks until the settings accept the answer.
choose_setting() {
	if [ -n "$3" ]; then
		save "$1" "$3"
		return
	fi
	current=$(setting "$1")
	until ask "$2" "${current:-${4:-}}" && save "$1" "$reply"; do
		interactive || exit 78
	done
}

# for_channel OPTION CHANNEL=VALUE: prints the second on a new line, with the channel in lower case.
for_channel() {
	channel=$(lower "${2%%=*}")
	case $2 in *=?*) ;; *) channel= ;; esac
	if ! has_manifest channels "$channel" || { [ "$1" = --token-file ] && [ -z "$(token_keys)" ]; }; then
		misuse "$1 needs a channel and a value, as in telegram=VALUE"
	fi
	printf '\n%s=%s' "$channel" "${2#*=}"
}

usual_projects_dir() {
	for folder in src code projects Projects Developer dev repos git work; do
		[ ! -d "$HOME/$folder" ] || { echo "$HOME/$folder" && return; }
	done
	echo none
}

system_zone() {
	link=$(readlink /etc/localtime 2>/dev/null || true)
	case ${TZ:-}:$link in
	[A-Za-z]*/*:*) echo "$TZ" ;;
	*/zoneinfo/*) echo "${link##*/zoneinfo/}" ;;
	*) echo UTC ;;
	esac
}

channels='' token_files='' owners='' provider='' agent='' install_agent='' model='' timezone=''
mcp_servers='' projects='' heartbeat='' sandbox='' start=yes
while [ $# -gt 0 ]; do
	option=$1
	shift
	case $option in
	--install-agent) install_agent=y && continue ;;
	--no-start) start='' && continue ;;
	--yes) export NO_QUESTIONS=yes && continue ;;
	--*=*) set -- "${option#*=}" "$@" && option=${option%%=*} ;;
	esac
	case $option in
	--channels) channels=${1:-} ;;
	--token-file) token_files=$token_files$(for_channel "$option" "${1:-}") ;;
	--owner) owners=$owners$(for_channel "$option" "${1:-}") ;;
	--provider) provider=${1:-} ;;
	--agent) agent=${1:-} ;;
	--model) model=${1:-} ;;
	--mcp-servers) mcp_servers=${1:-} ;;
	--projects) projects=${1:-} ;;
	--timezone) timezone=${1:-} ;;
	--heartbeat) heartbeat=${1:-} ;;
	--sandbox) sandbox=${1:-} ;;
	*) misuse "unknown option $option" ;;
	esac
	[ -n "${1:-}" ] || misuse "$option needs a value"
	shift
done

choose_channels "$channels" "$token_files"
printf '%s\n' "$owners" | while IFS= read -r owner; do
	[ -z "$owner" ] || "$LIBEXEC/settings" add "channels.${owner%%=*}.owners" "${owner#*=}"
done
choose_agent "$provider" "$agent" "$install_agent"
provider=$(setting models.provider)
if [ "$provider" != command ]; then
	choose_setting "models.$provider.model" "Model ('default' is the agent's own)" "$model" default
fi
choose_mcp_servers "$mcp_servers"
choose_setting projects_dir 'Folder of your repositories, to choose from in the chat' "$projects" "$(usual_projects_dir)"
choose_setting timezone 'Time zone' "$timezone" "$(system_zone)"
choose_setting monitoring.heartbeat_interval 'Seconds between heartbeats (0 is off)' "$heartbeat"
choose_setting sandbox.runtime 'Sandbox (auto, bwrap, srt, podman, docker, container or none)' "$sandbox"
case $(uname):$(setting sandbox.runtime) in
Darwin:auto | *:srt) "$LIBEXEC/install-srt" || true ;; # the check says what is amiss
esac
if claw-sandbox --check; then
	offer_login
else
	warn "no turn can run until that is mended; 'claw doctor' checks again"
fi
echo "The settings are in $CLAW_HOME/settings.json."

[ -n "$start" ] || exit 0
claw restart >/dev/null
"$LIBEXEC/status" | sed '/has no owner yet/d' # pair_owner sees to that
run_started_hooks
pair_owner
