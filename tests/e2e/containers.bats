# Podman for real, on an image made from this machine's busybox. Docker and Apple's container are
# stand-ins that note their arguments.
# shellcheck disable=SC2016 # the lines are for the shell inside
load lib/common
load lib/agents
load lib/network
load lib/sandbox
load lib/telegram

export BATS_NO_PARALLELIZE_WITHIN_FILE=true

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	command -v podman && command -v busybox || return 0
	export CONTAINERS_CONF=$PWD/containers.conf CONTAINERS_STORAGE_CONF=$PWD/storage.conf
	cat >containers.conf <<-EOF
		[containers]
		default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
		[engine]
		runtime = "runc"
		cgroup_manager = "cgroupfs"
		events_logger = "none"
		tmp_dir = "$PWD/engine"
	EOF
	printf '[storage]\ndriver = "vfs"\ngraphroot = "%s"\nrunroot = "%s"\n' "$PWD/store" "$HOME/run" >storage.conf
	chmod a+x "$BATS_RUN_TMPDIR"
	mkdir -p image/{bin,etc,usr}
	cp "$(command -v busybox)" image/bin
	busybox --list | grep -vx busybox | xargs -I NAME ln -s busybox image/bin/NAME
	for program in image/bin/busybox "$TOOLS/.bin/claude"; do
		ldd "$program" | grep -o '/[^ ]*' | xargs -r cp --parents -Lt image
	done
	tar -cC image . | podman import -q - claw-agent
	if podman run --rm --network host claw-agent true; then
		export PODMAN_WORKS=1
	fi
}

use_podman() {
	[ -n "${PODMAN_WORKS:-}" ] || skip 'Podman does not work here'
	use_runtime podman
}

no_containers() {
	same "$(podman ps -aq)" ''
}

@test "podman: streams, arguments and the status pass through" {
	use_podman
	passes_streams_and_status
}

@test "podman: the agent is not root, yet owns the workspace, and sees nothing of the owner's" {
	use_podman
	keeps_the_owners_files_out
	same "$(claw-sandbox --check)" 'podman works'
}

@test "podman: no key is in any argument" {
	use_podman
	keeps_secrets_out_of_sight
}

@test "podman: the container ends with the command, on TERM and on KILL" {
	use_podman
	ends_all_inside
	eventually no_containers
}

@test "podman: claw shell has a terminal" {
	use_podman
	has_a_terminal_of_its_own
}

@test "podman: the inner claw reaches the chat" {
	use_podman
	notifies_from_inside
}

@test "podman: mounts keep their modes and hide their keys" {
	use_podman
	mkdir -p read write/.ssh
	echo sesame | tee write/.env >write/.ssh/key
	claw mount add read
	claw mount add --write write
	inside 'cd "$1"; touch write/new && ! touch read/new && ! grep -rq sesame write' sh "$PWD"
	[ -e write/new ]
}

@test "podman: the real Claude Code answers from inside" {
	use_podman
	use_claude
	same "$(claw send hello | grep -c 'hello')" 1
	eventually no_containers
}

@test "podman: auto takes it where bubblewrap is installed but does not work" {
	use_podman
	use_runtime auto
	script "$PWD/broken/bwrap" '#!/bin/sh' 'exit 1'
	same "$(PATH=$PWD/broken:$PATH claw-sandbox --check)" 'podman works'
}

@test "podman: a shared workspace is ended past its memory, with no help from a cgroup" {
	use_podman
	configure '.models.guest_env.ANTHROPIC_API_KEY = "guests" | .sandbox.guest_memory = 20'
	claw-sandbox -w guest-telegram-2 sh -c 'head -c 5000000 /dev/zero >/tmp/file; sleep 0.3'
	run -137 claw-sandbox -w guest-telegram-2 sh -c 'head -c 30000000 /dev/zero >/tmp/file; sleep 20'
	contains "$output" sandbox.guest_memory
	eventually no_containers
}

@test "podman: it has a network of its own, with the proxy, grants and open" {
	use_podman
	start_networks
	same "$(inside 'wget -qO- http://site.example; wget -Y off -qO- http://site.example')" $'world\nworld'
	if [[ $BUILD != */sanitized ]]; then # the image has no sanitizer library
		same "$(echo hi | claw-sandbox /etc/ssh/connect site.example 7000)" 'echo hi'
	fi
	run -1 inside 'wget -qO- http://nas.lan'
	contains "$output" 'claw network -w main allow nas.lan:80'
	not inside "$(plain_tcp localhost 7000)"
	not claw-sandbox --offline wget -qO- http://site.example

	for host in localhost nas.lan "$LAN"; do
		claw network allow "$host:7000"
		same "$(inside "$(plain_tcp "$host" 7000)")" 'echo hi'
	done
	spawn open /dev/null open.out claw network open 5173
	stay
	tell 'echo preview >index.html; httpd -p 127.0.0.1:5173'
	same "$("${ON_MACHINE[@]}" curl -sS localhost:5173)" preview
}

@test "podman: a missing image is never pulled, and the recipe is named" {
	use_podman
	configure '.sandbox.image = "localhost/absent"'
	run -78 claw-sandbox true
	contains "$output" "podman build -t localhost/absent '$BUILD/share/claw/container'"
	[ -f "$BUILD/share/claw/container/Dockerfile" ]
}

@test "Docker and Apple's container are given only options that their manuals have" {
	local as_user=()
	[ "$(id -u)" != 0 ] || as_user=(unshare --map-user=1234 --map-group=1234)
	declare -A options=(
		[docker]="cap-drop entrypoint env init interactive log-driver name network pull read-only rm security-opt stop-timeout tmpfs user volume workdir"
		[container]="cap-drop entrypoint env init interactive name progress read-only rm tmpfs user volume workdir"
	)
	configure '.models.env.DEPLOY_KEY = "model-key"'
	for runtime in docker container; do
		script "$PWD/bin/$runtime" '#!/bin/sh' 'printf "%s\n" "$@"; echo "has $DEPLOY_KEY"'
		use_runtime $runtime
		configure '.sandbox.network = "public"'
		PATH=$PWD/bin:$PATH run -78 "${as_user[@]}" claw-sandbox true
		contains "$output" 'claw network -w main mode host'
		configure '.sandbox.network = "host"'
		PATH=$PWD/bin:$PATH run -0 "${as_user[@]}" claw-sandbox true
		same "$(sed -n 's/^--//p' <<<"$output" | sort -u | xargs)" "${options[$runtime]}"
		same "$(grep model-key <<<"$output")" 'has model-key'
		contains "$output" "$WORKSPACE:$WORKSPACE"$'\n'
		configure '.models.guest_env.KEY = "guests"'
		PATH=$PWD/bin:$PATH run -78 "${as_user[@]}" claw-sandbox -w guest-telegram-2 true
		contains "$output" 'cannot keep guests from this machine'
		claw network -w guest-telegram-2 mode host
		PATH=$PWD/bin:$PATH run -0 "${as_user[@]}" claw-sandbox -w guest-telegram-2 true
		claw network -w guest-telegram-2 mode default
		contains "$output" $'--memory\n2048m'
		[ $runtime = container ] || contains "$output" $'--pids-limit\n1024'
	done
	ANTHROPIC_API_KEY=key PATH=$PWD/bin:$PATH run -78 "${as_user[@]}" claw-sandbox true
	contains "$output" "Apple's container cannot reach the gateway"
}
