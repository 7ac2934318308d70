# What the trials share: programs that run under a cap, and a clock that the trial moves.
# shellcheck disable=SC2034 # the trials use these variables
load lib/common
load lib/limits

CAP=(prlimit --as=$((256 * MIB)) --cpu=30)

# launch NAME COMMAND...: capped, in the background, with its output in the file NAME.
launch() {
	spawn "$1" /dev/null "$1" "${CAP[@]}" "${@:2}"
}

# Nothing shows that a program has chosen to wait, so this gives it time to do otherwise.
settle() {
	sleep 0.5
}

# stays COMMAND...: it comes true, and is still true a moment later.
stays() {
	eventually "$@"
	settle
	"$@"
}

# gives FILE JQ-FILTER EXPECTED: the filter gets the array of the file's records.
gives() {
	same "$(jq -sc "$2" "$1")" "$3"
}

# drive TYPE: gives a driver the file `prompt`, and keeps its `events` until one of that type.
# shellcheck disable=SC2094 # the left side waits for what the right side writes
drive() {
	rm -f events
	{ cat prompt && eventually grep -q "\"type\":\"$1\"" events; } | capped "$BUILD/libexec/claw/run-driver" >events
}

# entries COUNT DIRECTORY
entries() {
	same "$(find "$2" -mindepth 1 -maxdepth 1 | wc -l)" "$1"
}

# use_timers [stopped]: the timers of a program that `launch` or $CAP starts go by `pass`, as well
# as by real time or instead of it. lib/clock moves only the wall clock, which timers do not read.
use_timers() {
	pass 0
	cc -shared -fPIC -o timers.so -x c - <<-END
		#include <fcntl.h>
		#include <stdlib.h>
		#include <sys/syscall.h>
		#include <time.h>
		#include <unistd.h>
		int clock_gettime(clockid_t clock, struct timespec *now) {
			char text[32] = "";
			int fd = open("${ELAPSED:-$PWD/elapsed}", O_RDONLY);
			read(fd, text, sizeof text - 1);
			close(fd);
			syscall(SYS_clock_gettime, clock, now);
			if (${#1} && clock != CLOCK_REALTIME)
				*now = (struct timespec){1000000};
			long long ns = now->tv_nsec + (long long)(atof(text) * 1e9);
			*now = (struct timespec){now->tv_sec + ns / 1000000000, ns % 1000000000};
			return 0;
		}
		static long long steady(void) {
			struct timespec now;
			clock_gettime(CLOCK_MONOTONIC, &now);
			return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
		}
		int poll(void *fds, unsigned long count, int limit) {
			long long end = steady() + limit;
			int ready;
			do
				ready = syscall(SYS_ppoll, fds, count, &(struct timespec){0, limit ? 10000000 : 0}, 0, 0);
			while (!ready && (limit < 0 || steady() < end));
			return ready;
		}
		int __poll_chk(void *fds, unsigned long count, int limit) {
			return poll(fds, count, limit);
		}
	END
	CAP+=(env "LD_PRELOAD=$PWD/timers.so")
}

# pass SECONDS
pass() {
	PASSED=$(jq -n "${PASSED:-0} + $1")
	echo "$PASSED" >elapsed.new
	mv elapsed.new "${ELAPSED:-elapsed}"
}

# happens_between EARLY LATE COMMAND...: it is false that many seconds from now, and then true.
happens_between() {
	settle
	pass "$1"
	settle
	not "${@:3}" 2>/dev/null
	pass "$2 - $1"
	WITHIN=10 eventually "${@:3}"
}
