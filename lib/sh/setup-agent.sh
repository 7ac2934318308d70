# shellcheck shell=sh
# Choosing the agent, for `claw setup` and install.sh.

# Sets $program, $package and $login from a provider's manifest. Fails if it has no agent to install.
read_agent() {
	program=$(manifest drivers "$1" program)
	package=$(manifest drivers "$1" package)
	login=$(manifest drivers "$1" login_arguments)
	[ -n "$program" ]
}

is_installed() {
	[ -n "$(setting "models.$1.path")" ] || command -v "$program" >/dev/null
}

# Keeps the provider unless its agent is missing; then takes the first that is there, or fails.
take_installed_agent() {
	provider=$(setting models.provider)
	read_agent "$provider" && ! is_installed "$provider" || return 0
	for provider in $(manifest_names drivers); do
		if read_agent "$provider" && is_installed "$provider"; then
			"$LIBEXEC/settings" set models.provider "$provider"
			return
		fi
	done
	return 1
}

# With no agent, the user can at least see that messages get through.
use_echo() {
	"$LIBEXEC/settings" set models.command.run cat
	"$LIBEXEC/settings" set models.provider command
}

# echo_meanwhile PROVIDER: unless the user named a provider, or has a command of their own.
echo_meanwhile() {
	[ -z "$1$(setting models.command.run | grep -vx cat)" ] || return 0
	echo "Until then, claw will only echo what you say."
	use_echo
}

# Prints "NAME for TITLE, " for each agent, or "NAME, " where the title would add nothing.
list_agents() {
	for name in $(manifest_names drivers); do
		read_agent "$name" || continue
		title=$(manifest drivers "$name" title)
		[ "$(lower "$title")" != "$name" ] || title=
		printf '%s, ' "$name${title:+ for $title}"
	done
}

# may_install CONSENT: whether to fetch $package. If not, it says what the user can do.
may_install() {
	if [ -z "$package" ]; then
		warn "$program is not installed. Install it and run 'claw setup' again."
	elif [ -z "$1" ] && ! command -v npm >/dev/null; then
		warn "$program is not installed, nor is npm, which would fetch it. Install your system's npm package and run 'claw setup' again."
	elif [ -z "$1" ] && ! { interactive && agree "$program is not installed. Install $package with npm, under ~/.local?" y; }; then
		warn "$program is not installed: npm install -g $package, and then 'claw setup' again."
	else
		return 0
	fi
	return 1
}

# choose_agent PROVIDER PATH INSTALL: the arguments are setup's options, and may be empty.
choose_agent() {
	PATH=$PATH:$HOME/.local/bin
	if [ -z "$1" ]; then
		[ "$(setting models.provider) $(setting models.command.run)" != 'command cat' ] || save models.provider ''
		take_installed_agent || true
	fi
	choose_setting models.provider "Agent ($(list_agents)or command)" "$1"
	provider=$(setting models.provider)
	# A service starts with a bare PATH, on which an agent or its interpreter would not be found.
	[ -n "$(setting models.env.PATH)" ] || save models.env.PATH "${PATH#"$CLAW_PREFIX/bin:"}"
	[ "$provider" != command ] || choose_setting models.command.run 'Shell line that reads a message and prints the answer' "$2" cat
	read_agent "$provider" || return 0

	path=${2:-$(setting "models.$provider.path")}
	if ! command -v "${path:-$program}" >/dev/null; then
		[ -z "$2" ] || die 78 "there is no program $2"
		path=
		if ! may_install "$3"; then
			echo_meanwhile "$1"
			return
		fi
		need npm
		npm install --global --prefix "$HOME/.local" "$package"
	fi
	path=$(command -v "${path:-$program}")
	case $path in /*) ;; *) path=$PWD/$path ;; esac
	save "models.$provider.path" "$path"
	echo "The agent is $path."
}

# all_known NAMES: each is among $servers.
all_known() {
	for server in $(printf '%s' "$1" | tr , ' '); do
		case " $servers none " in
		*" $server "*) ;;
		*) warn "your agent has no MCP server $server" && return 1 ;;
		esac
	done
}

# choose_mcp_servers GIVEN
choose_mcp_servers() {
	servers=$(claw-sandbox --mcp-servers | paste -s -d ' ' -) reply=$1
	[ -n "$servers$1" ] && [ -n "$(manifest drivers "$provider" mcp_file)" ] || return 0
	key=models.$provider.mcp_servers
	current=$(setting "$key")
	if [ -z "$1" ]; then
		echo "Your agent has these MCP servers: $servers. Through claw it gets only those that you name, and can read their keys."
		interactive || return 0
		until ask 'MCP servers to lend (names, or none)' "${current:-none}" && all_known "$reply"; do :; done
	fi
	all_known "$reply" || exit 78
	[ "$reply" != none ] || reply=
	save "$key" "$reply"
}

offer_login() {
	provider=$(setting models.provider)
	read_agent "$provider" || return 0
	path=$(setting "models.$provider.path")
	[ -n "$path" ] || return 0
	while ! "$LIBEXEC/run-driver" --check && interactive && agree 'Log in now?' y; do
		# shellcheck disable=SC2086
		"$path" $login || true
	done
}
