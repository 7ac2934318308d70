# Large inputs, and a cap on what they may cost.
# shellcheck disable=SC2034,SC2154 # variables shared with the tests and with bats
MIB=$((1 << 20))
FAR=$((300 * MIB)) # more than a capped program can hold

# Within 256 MiB and 15 s of CPU. A sanitizer reserves terabytes, so then only time is capped.
capped() (
	grep -q __asan_init "$BUILD/bin/claw-queue" || ulimit -v $((256 * 1024))
	ulimit -t 15
	exec timeout 200 "$@"
)

# repeat COUNT [CHARACTER]
repeat() {
	head -c "$1" /dev/zero | tr '\0' "${2:-x}"
}

# around BEFORE COUNT AFTER [CHARACTER]: one line.
around() {
	printf %s "$1"
	repeat "$2" "${4:-x}"
	printf '%s\n' "$3"
}

# refuses STATUS WORDS COMMAND...
refuses() {
	run "-$1" capped "${@:3}"
	contains "$output" "$2"
}
