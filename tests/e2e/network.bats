# What a sandbox can reach by default, and the proxy that it goes through.
# shellcheck disable=SC2016 # the lines are for the shell inside
load lib/common
load lib/sandbox
load lib/network

setup() {
	common_setup
	use_bwrap
	start_networks
}

@test "public hosts are in reach, with and without the proxy's variables" {
	for url in http://site.example https://site.example http://site.example:8080 "http://$PUBLIC" \
		http://six.example "http://[$PUBLIC_6]" http://both.example; do
		same "$(get "$url")" world
	done
	same "$(inside 'curl -sS --noproxy "*" http://site.example https://site.example')" $'world\nworld'
	contains "$(get http://absent.example)" 'cannot find the address of absent.example'
	contains "$(get http://site.example:9)" 'cannot reach site.example at port 9: Connection refused'
}

@test "the machine and its networks are out of reach, however they are spelt or resolved" {
	local hosts=(localhost 127.0.0.1 127.1 2130706433 0x7f.1 0177.0.0.1 0 LOCALHOST. '[::1]' '[::]'
		'[::ffff:127.0.0.1]' '[::ffff:7f00:1]' loopback.example 192.168.77.1 "$OWN_PUBLIC" '[2a00:1::1]'
		"$LAN" "[::ffff:$LAN]" nas.lan "[$NEIGHBOUR]" 169.254.169.254 metadata.example)
	same "$("${ON_MACHINE[@]}" curl -sSg "$OWN_PUBLIC" metadata.example "[$NEIGHBOUR]" | xargs)" 'desk world world'
	inside 'for host; do
		for request in "CONNECT $host:80" "GET http://$host/"; do
			printf "%s HTTP/1.1\r\n\r\n" "$request" | busybox nc 127.0.0.1 "${http_proxy##*:}" | head -n 1
		done
	done' sh "${hosts[@]}" >answers
	same "$(grep -c '^HTTP/1.1 403 .* is not a public address' answers)" $((2 * ${#hosts[@]}))
	contains "$(get nas.lan)" 'claw network -w main allow nas.lan:80'
	contains "$(inside 'curl -sS --noproxy "*" nas.lan')" 'not a public address'
	run -35 inside 'curl -sS --noproxy "*" https://nas.lan'
	for host in 127.0.0.1 "$LAN" "$PUBLIC"; do
		not inside "$(plain_tcp "$host" 7000)"
	done
	same "$(cat site.err desk.err | grep -c GET)" 3
}

@test "the agent's own servers work, even at a port that the host uses" {
	same "$(inside 'echo mine >index.html; busybox httpd -p 8080; curl -sS localhost:8080 127.0.0.1:8080 | xargs')" 'mine mine'
}

@test "a plain request keeps its body, loses the proxy's fields, and is not held back" {
	head -c 3000000 /dev/urandom >"$WORKSPACE/body"
	get 'http://site.example/echo?a=b' -U me:secret -H 'Host: nas.lan' --data-binary @body >echoed
	same "$(head -n 2 echoed)" $'POST /echo?a=b HTTP/1.1\nHost: site.example'
	not grep -aqi ^proxy- echoed
	tail -c 3000000 echoed | cmp - "$WORKSPACE/body"
	contains "$(get http://site.example/echo http://other.example/echo)" 'Host: other.example'

	for scheme in http https; do
		spawn stream /dev/null streamed claw-sandbox curl -sSN "$scheme://site.example/stream"
		eventually grep -q first streamed
		touch site/go
		wait "${PID[stream]}"
		same "$(cat streamed)" $'first\nlast'
		rm site/go streamed
	done
}

@test "a stream that is cut short does not pass for a whole one" {
	run -56 get site.example/cut
}

@test "bad, huge and surplus requests are refused, and the proxy goes on" {
	claw-sandbox python3 - >answers <<-'EOF'
		import os, socket, time
		def connect():
		    return socket.create_connection(("127.0.0.1", int(os.environ["http_proxy"].split(":")[2])))
		def status(request):
		    with connect() as proxy:
		        try:
		            proxy.sendall(request)
		            return proxy.recv(12)[9:].decode() or "closed"
		        except ConnectionError:
		            return "closed"
		good = b"GET http://site.example/ HTTP/1.1\r\n"
		print(status(b"hello\r\n\r\n"), status(b"GET ftp://site.example/ HTTP/1.1\r\n\r\n"),
		      status(good + b"a: b\r\n" * 201 + b"\r\n"), status((good + b"a: ").ljust(65536, b"b")))
		held = [connect() for _ in range(256)]
		print(status(good + b"\r\n"))
		held.clear()
		while status(good + b"\r\n") != "200":
		    time.sleep(0.02)
	EOF
	same "$(xargs <answers)" '400 400 431 431 closed'
}

@test "no proxy runs before the first connection, or after the sandbox" {
	proxies() {
		descendants "${PID[stay]}" | xargs ps -o pid=,comm= -p | awk '$2 == "proxy" { print $1 }' | grep .
	}
	stay
	not proxies
	tell 'curl -sS site.example'
	proxy=$(proxies | head -n 1)
	kill -KILL "$proxy"
	eventually gone "$proxy"
	tell 'curl -sS site.example'
	same "$(grep -c world stay.out)" 2
	proxy=$(proxies | head -n 1)
	kill -KILL "${PID[stay]}"
	eventually gone "$proxy"
}

@test "--offline has no way out, and host has every way" {
	run -6 claw-sandbox --offline curl -sS site.example
	configure '.sandbox.network = "host"'
	same "$(inside 'curl -sS localhost nas.lan | xargs')" 'desk world'
	run -7 claw-sandbox --offline curl -sS localhost
}

@test "the owner's proxy gets checked addresses, and its password stays outside" {
	serve upstream "${ON_MACHINE[@]}" python3 "$FAKES/upstream.py" hosts
	for scheme in http socks5; do
		export all_proxy=$scheme://me:p%40ss%20word@127.0.0.1:3128
		same "$(inside 'curl -sS site.example https://site.example | xargs')" 'world world'
		contains "$(get nas.lan)" 'not a public address'
		not inside 'cat /proc/*/environ /proc/*/cmdline | grep -a "ss%2[0]word"'
	done
	same "$(xargs <upstream.err)" "$PUBLIC:80 $PUBLIC:443 $PUBLIC:80 $PUBLIC:443"

	for exempt in .site.example site.example:80 "other,$PUBLIC/8" '*'; do
		same "$(no_proxy=$exempt get www.site.example)" world
	done
	same "$(wc -l <upstream.err)" 4
	contains "$(https_proxy=me:wrong@127.0.0.1:3128 http_proxy=me:wrong@127.0.0.1:3128 get site.example)" 'proxy answered 407'
	not logged wrong
}

@test "the owner's proxy gets names if it takes nothing else, or if only it can resolve them" {
	{ cat hosts && echo "$PUBLIC office.example"; } >upstream.hosts
	serve upstream "${ON_MACHINE[@]}" python3 "$FAKES/upstream.py" upstream.hosts names
	export all_proxy=http://me:p%40ss%20word@127.0.0.1:3128
	same "$(inside 'curl -sS site.example https://site.example office.example | xargs')" 'world world world'
	contains "$(get site.example/echo -X TRACE)" 'does not go'
	contains "$(get site.example/echo -d posted)" posted
	inside 'printf "%s HTTP/1.1\r\nUpgrade: x\r\n\r\n" "GET http://site.example/" "GET /second" |
		busybox nc 127.0.0.1 "${http_proxy##*:}"'
	not grep -e second site.err

	echo "$PUBLIC a.root-servers.net" >>hosts
	contains "$(get office.example)" 'cannot find the address'
}

@test "an owner's proxy that cannot be used is refused at the start, without its password" {
	for proxy in 'http://me:s3cret#word@127.0.0.1:3128' 'http://me:s3cret word@127.0.0.1:3128' \
		http://me:1/s3cret@127.0.0.1:3128 https://127.0.0.1:3128; do
		HTTPS_PROXY=$proxy run -78 claw-sandbox --check
		contains "$output" 'HTTPS_PROXY must be'
		not contains "$output" s3cret
	done
}

@test "the gateway calls a model on the LAN without the owner's proxy" {
	configure '.models.env += {ANTHROPIC_API_KEY: "sk-real", ANTHROPIC_BASE_URL: "http://nas.lan:8080", http_proxy: "http://127.0.0.1:1"}'
	contains "$(inside 'curl -sS -d posted "$ANTHROPIC_BASE_URL/v1/messages"')" posted
}

@test "the gateway and the proxy read no_proxy alike" {
	configure '.models.env += {ANTHROPIC_API_KEY: "sk-real", ANTHROPIC_BASE_URL: "http://www.site.example:8080"}'
	export http_proxy=http://127.0.0.1:1
	local call='curl -sS -d posted "$ANTHROPIC_BASE_URL/v1/messages"'
	contains "$(inside "$call")" 'connection error'
	for exempt in '*.site.example' site.example:8080 "$PUBLIC/8"; do
		contains "$(no_proxy=$exempt inside "$call")" posted
	done
}

@test "guests go through the proxy in models.env too" {
	serve upstream "${ON_MACHINE[@]}" python3 "$FAKES/upstream.py" hosts
	configure '.models.env.HTTP_PROXY = "http://me:p%40ss%20word@127.0.0.1:3128" | .models.guest_env = {A: "b"}'
	claw workspace add --shared visitors
	same "$(claw-sandbox -w visitors sh -c 'curl -sS site.example; env | grep -c word')" $'world\n0'
	same "$(cat upstream.err)" "$PUBLIC:80"
}

@test "the agent's own server answers at the sandbox's other names, and the gateway is not mistaken for a grant" {
	same "$(inside 'echo own >index.html; busybox httpd -p 3000; curl -sS 127.0.0.2:3000 "$(uname -n):3000" | xargs')" 'own own'
	contains "$(get 127.0.0.1:61079)" 'keep 127.0.0.1 in no_proxy'
}
