# Each channel behind a real nginx, which adds TLS and closes idle connections within a second.
load lib/common
load lib/channels

setup() {
	common_setup
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=front \
		-addext subjectAltName=IP:127.0.0.1 -keyout front.key -out front.pem 2>/dev/null
	export SSL_CERT_FILE=$PWD/front.pem
}

# start_nginx URL: passes all on to that, from $FRONT.
start_nginx() {
	PORT=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
	FRONT=https://127.0.0.1:$PORT
	cat >nginx.conf <<-EOF
		daemon off;
		master_process off;
		user $(id -un) $(id -gn);
		pid nginx.pid;
		events {}
		http {
			access_log off;
			$(printf '%s_temp_path temporary; ' client_body proxy fastcgi uwsgi scgi)
			server {
				listen 127.0.0.1:$PORT ssl;
				ssl_protocols TLSv1.2 TLSv1.3;
				ssl_certificate front.pem;
				ssl_certificate_key front.key;
				keepalive_timeout 500ms;
				client_max_body_size 50m;
				location / {
					proxy_pass $1;
					proxy_http_version 1.1;
					proxy_set_header Upgrade \$http_upgrade;
					proxy_set_header Connection upgrade;
				}
			}
		}
	EOF
	spawn nginx /dev/null /dev/null nginx -e stderr -p "$PWD" -c "$PWD/nginx.conf"
	eventually test -s nginx.pid
}

# behind_nginx CHANNEL SETTING [PATH]
behind_nginx() {
	use "$1"
	start_nginx "${FAKE[$1]}"
	fake front '{$url}' --arg url "$FRONT"
	configure --arg url "$FRONT${3:-}" ".channels.$1.$2 = \$url"
	claw start
	act ready
}

# Waits until nginx has closed every connection but the one that the receiver waits on.
fall_idle() {
	eventually connections_are 1
}

connections_are() {
	same "$(ss -Htn state established "dport = :$PORT" | wc -l)" "$1"
}

# After each pause, every call must work at its first try.
talks_after_pauses() {
	utter one
	answer 'echo: one'
	fall_idle
	act attach notes.txt plum two
	answer 'two'
	fall_idle
	utter three
	answer 'echo: three'
	not logged 'again\|cannot'
}

@test "telegram: calls work after a pause, and a file that is refused at the door gets a notice" {
	behind_nginx telegram api_url
	talks_after_pauses
	truncate -s 60M big.bin
	claw notify --file big.bin
	answer 'big.bin could not be sent: it is too large'
	not logged again
}

@test "discord: calls work after a pause, and a command is acknowledged" {
	behind_nginx discord api_url /api/v10
	talks_after_pauses
	fall_idle
	fake gateway '{answer_within: 30}'
	fake answer "{interaction: $(fake slash '{name: "help"}')}" | satisfies '.type == 4'
}

@test "slack: calls work after a pause, and a file goes out" {
	use slack
	start_nginx "$SLACK"
	fake front '{$url}' --arg url "$FRONT"
	configure --arg url "$FRONT" '.channels.slack += {api_url: "\($url)/api", files_url: $url}'
	claw start
	act ready
	talks_after_pauses
	printf pear >report.txt
	claw notify --file report.txt
	answer '^$' | satisfies '.files[0].data == "pear"'
}

@test "whatsapp: calls to a bridge work after a pause" {
	behind_nginx whatsapp bridge_url
	talks_after_pauses
}

@test "whatsapp: the real bridge links and talks through it" {
	start_whatsapp_server
	start_nginx "$WHATSAPP"
	cat front.pem >>"$NODE_EXTRA_CA_CERTS"
	export CLAW_WHATSAPP_SERVER=wss${FRONT#https}
	wa_link
	claw start
	wa_say hello
	wa_hear '^echo: hello$'
	connections_are 1
}
