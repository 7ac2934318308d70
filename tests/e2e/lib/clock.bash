# A wall clock for claw's programs alone. The machine's is never touched.

# set_clock SECONDS: that far from the real time, for all that is started from the first call on.
set_clock() {
	echo "$1" >offset.new && mv offset.new offset
	[ ! -e clock.so ] || return 0
	cc -shared -fPIC -o clock.so -x c - <<-END
		#include <fcntl.h>
		#include <stdlib.h>
		#include <sys/syscall.h>
		#include <time.h>
		#include <unistd.h>
		int clock_gettime(clockid_t clock, struct timespec *now) {
			char text[32] = "";
			int failed = syscall(SYS_clock_gettime, clock, now);
			int fd = clock == CLOCK_REALTIME ? open("$PWD/offset", O_RDONLY) : -1;
			if (fd >= 0 && read(fd, text, sizeof text - 1) > 0)
				now->tv_sec += atol(text);
			if (fd >= 0)
				close(fd);
			return failed;
		}
	END
	export ASAN_OPTIONS+=:verify_asan_link_order=0 LD_PRELOAD=$PWD/clock.so
}
