# Two network namespaces of the test's own, joined by a cable and to nothing else. claw runs in the
# first, the owner's machine. The second is all the rest: a LAN host, a public one and a cloud's.
# shellcheck disable=SC2016,SC2034,SC2154 # lines for other shells; variables shared with bats
OWN_PUBLIC=11.0.0.1 NEIGHBOUR=2a00:1::2 LAN=192.168.77.2 PUBLIC=11.1.1.1 PUBLIC_6=2a00:2::1

# Sets the arrays ON_MACHINE and IN_WORLD, which run a command there.
make_networks() {
	local make=(unshare --net --mount) enter=(--net --mount)
	if [ "$(id -u)" != 0 ]; then
		make+=(--map-current-user --keep-caps) enter+=(--user --preserve-credentials)
	fi
	"${make[@]}" true || skip 'there are no namespaces here'
	cat >hosts <<-EOF
		127.0.0.1 localhost loopback.example both.example
		::1 localhost
		$PUBLIC site.example www.site.example other.example both.example
		$PUBLIC_6 six.example
		$LAN nas.lan printer.lan
		169.254.169.254 metadata.example
	EOF
	echo 'nameserver 127.0.0.1' >resolv.conf
	serve networks "${make[@]}" sh -ec '
		mount --bind hosts /etc/hosts; mount --bind resolv.conf /etc/resolv.conf
		mkfifo world; unshare --net sh -c "echo >world; exec sleep 600" & read -r _ <world
		ip link add near type veth peer name far netns $!
		printf "%s\n" "link set lo up" "link set near up" "address add 192.168.77.1/24 dev near" \
			"address add $1/32 dev near" "address add 2a00:1::1/64 dev near nodad" | ip -batch -
		printf "%s\n" "link set lo up" "link set far up" "address add $3/24 dev far" \
			"address add $2/64 dev far nodad" "address add $4/32 dev lo" "address add $5/128 dev lo" \
			"address add 169.254.169.254/32 dev lo" | nsenter --net -t $! ip -batch -
		ip route add default via "$3"; ip route add default via "$2"
		echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start
		nsenter --net -t $! sh -c "echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start"
		trap "kill $!" TERM; echo $!; wait' sh $OWN_PUBLIC $NEIGHBOUR $LAN $PUBLIC $PUBLIC_6
	ON_MACHINE=(nsenter "${enter[@]}" -t "${PID[networks]}" env -C "$PWD")
	IN_WORLD=(nsenter "${enter[@]}" -t "$ADDRESS" env -C "$PWD")
}

# The directory `site` is served in the world, and `desk` on the owner's machine.
start_networks() {
	make_networks
	mkdir site desk
	echo world >site/index.html
	echo desk >desk/index.html
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=site.example \
		-addext subjectAltName=DNS:site.example,DNS:nas.lan -keyout key.pem -out "$HOME/ca.pem" 2>/dev/null
	cat "$HOME/ca.pem" >>key.pem
	export SSL_CERT_FILE=$HOME/ca.pem NODE_EXTRA_CA_CERTS=$HOME/ca.pem
	serve site "${IN_WORLD[@]}" python3 "$FAKES/website.py" site key.pem
	serve desk "${ON_MACHINE[@]}" python3 "$FAKES/website.py" desk

	claw-sandbox true # makes the workspace
	mkdir on-machine
	for program in claw claw-sandbox; do
		script "on-machine/$program" '#!/bin/sh' "exec ${ON_MACHINE[*]} $BUILD/bin/$program \"\$@\""
	done
	PATH=$PWD/on-machine:$PATH
}

# get URL [CURL-OPTION...]: from inside, and through the proxy even to loopback.
get() {
	claw-sandbox curl -sSg --noproxy '' "$@"
}

# A line for the shell inside that sends `hi` to HOST PORT over plain TCP, and prints the answer.
plain_tcp() {
	echo "echo hi | busybox nc $1 $2"
}
