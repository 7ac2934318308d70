# Choosing a runtime that works, and saying how to mend a system where none does.
# shellcheck disable=SC2016 # the lines are for other shells
load lib/common
load lib/sandbox

setup() {
	common_setup
	use_bwrap
	use_runtime auto
	BWRAP=$(command -v bwrap)
	script "$PWD/broken/bwrap" '#!/bin/sh' "echo tried >>'$PWD/tries'" \
		'echo "bwrap: setting up uid map: Permission denied" >&2; exit 1'
	for engine in podman docker container; do
		script "$PWD/broken/$engine" '#!/bin/sh' "echo '$engine is down' >&2; exit 125"
	done
}

# on_system LINE COMMAND...: with stand-ins for the kernel's settings and /etc, which LINE fills.
on_system() {
	mkdir -p system/{kernel,etc/apparmor.d}
	local top roots=()
	for top in /*; do
		[[ $top =~ ^/(etc|run|dev)$ ]] || roots+=(--bind-try "$top" "$top")
	done
	"$BWRAP" --unshare-user --uid 0 "${roots[@]}" --dev /dev --dir /run --bind system/etc /etc \
		--ro-bind-try /etc/alternatives /etc/alternatives --bind system/kernel /proc/sys/kernel \
		sh -c "$1"'; exec "$@"' sh "${@:2}"
}

UBUNTU='echo 1 >/proc/sys/kernel/apparmor_restrict_unprivileged_userns'

stand_in_for_the_parser() {
	script "$PWD/tools/apparmor_parser" '#!/bin/sh' "echo \"\$*\" >>'$PWD/parsed'"
	PATH=$PWD/tools:$PATH
}

@test "auto tries the runtimes once, and again only after a failure or for a check" {
	script "$PWD/counted/bwrap" '#!/bin/sh' "echo tried >>'$PWD/tries'" "exec $BWRAP \"\$@\""
	PATH=$PWD/counted:$PWD/broken:$PATH
	inside true
	inside true
	same "$(wc -l <tries)" 3
	same "$(claw-sandbox --check) $(wc -l <tries)" 'bwrap works 5'

	rm counted/bwrap
	run -78 inside true
	run -78 inside true
	contains "$output" 'none of the installed runtimes works'
	contains "$output" 'uid map: Permission denied'
	contains "$output" 'podman is down'
	contains "$output" '[podman] '
}

@test "claw start and claw status say that no turn can run, until it is mended" {
	PATH=$PWD/broken:$PATH run -78 claw start
	contains "$output" 'uid map: Permission denied'
	same "$(grep -c 'uid map' <<<"$output")" 1
	grep -q '^.podman. podman is down$' <<<"$output"
	contains "$output" 'no turn can run'
	contains "$(claw status)" 'problem: no turn can run'
	contains "$(claw doctor)" 'sandbox: bwrap works'
	status_is '.running and .problems == []'
}

@test "the cure fits the system" {
	use_runtime bwrap
	PATH=$PWD/broken:$PATH
	run -78 on_system 'echo 0 >/proc/sys/kernel/unprivileged_userns_clone' claw-sandbox --check
	contains "$output" 'sysctl kernel.unprivileged_userns_clone=1'
	run -78 on_system "$UBUNTU" claw-sandbox --check
	contains "$output" "sudo '$BUILD/libexec/claw/install-apparmor'"
	run -78 on_system 'touch /.dockerenv' claw-sandbox --check
	contains "$output" seccomp=unconfined
}

@test "doctor and a service find a runtime outside /usr/bin" {
	use_runtime container
	configure '.sandbox.network = "host"'
	mkdir -p "$HOME/.local/bin" elsewhere
	mv broken/container elsewhere
	contains "$(PATH=$PATH:$PWD/elsewhere unshare --map-user=1234 claw doctor)" 'container is down'
	mv elsewhere/container "$HOME/.local/bin"
	contains "$(PATH=/usr/bin:/bin unshare --map-user=1234 "$BUILD/bin/claw-sandbox" true 2>&1)" 'container is down'
}

@test "a runtime that does not confine is refused before the command runs" {
	use_runtime docker
	configure '.sandbox.network = "host"'
	script "$PWD/loose/docker" '#!/bin/sh' 'while [ "$1" != -c ]; do shift; done; exec sh "$@"'
	PATH=$PWD/loose:$PATH run -78 unshare --map-user=1234 claw-sandbox touch "$PWD/ran"
	contains "$output" 'lets a read-only file be written'
	chmod a-w "$CLAW_HOME/state/proof/read-only"
	PATH=$PWD/loose:$PATH run -78 unshare --map-user=1234 claw-sandbox touch "$PWD/ran"
	contains "$output" 'lets a private file be read'
	[ ! -e ran ]
}

@test "install.sh adds the AppArmor profile where it is needed, says so, and does it once" {
	stand_in_for_the_parser
	export MAKEFLAGS="B=$BUILD"
	script "$PWD/tools/apt-get" '#!/bin/sh' # the stand-in /etc lacks the certificates
	install=("$TESTS/../install.sh" --prefix "$PWD/it's a prefix")
	on_system : "${install[@]}"
	[ ! -e parsed ]
	contains "$(on_system "$UBUNTU" "${install[@]}")" 'adding /etc/apparmor.d/claw-bwrap'
	cmp system/etc/apparmor.d/claw-bwrap "$TESTS/../etc/apparmor.profile"
	on_system : "$BUILD/libexec/claw/install-apparmor"
	same "$(cat parsed)" '--replace /etc/apparmor.d/claw-bwrap'
}

@test "the Debian package adds and removes the profile, unless the system has its own" {
	command -v dpkg-shlibdeps >/dev/null || skip 'this is not Debian'
	stand_in_for_the_parser
	make -s -C "$TESTS/.." B="$BUILD" deb OUT="$PWD"
	dpkg-deb --raw-extract claw_*.deb root
	sed -i "s|/usr/libexec|$PWD/root&|" root/DEBIAN/{postinst,prerm}
	contains "$(on_system "$UBUNTU" root/DEBIAN/postinst configure)" 'adding /etc/apparmor.d/claw-bwrap'
	on_system : root/DEBIAN/prerm remove
	same "$(cut -d ' ' -f 1 parsed | xargs)" '--replace --remove'
	echo 'profile bwrap /usr/bin/bwrap flags=(attach_disconnected) {' >system/etc/apparmor.d/theirs
	on_system : root/DEBIAN/postinst configure
	same "$(ls system/etc/apparmor.d)" theirs
}
