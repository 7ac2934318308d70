#include "guest_limits.h"

#include "base/file/file.h"
#include "base/platform/usage.h"
#include "base/text/text.h"
#include "store/settings/settings.h"

#include <sys/resource.h>
#include <unistd.h>

#define MIB (1LL << 20)
#define NICENESS 10
#define UNLIMITED (1 << 22) /* the most processes that Linux has, or 4 TiB */

/* The next check comes before the memory that is left could be filled at this rate. */
#define BYTES_PER_MS (4 * MIB)
#define INTERVAL_MIN 50
#define INTERVAL_MAX SECOND

static const char *workspace; /* NULL if there is nothing to watch */
static long long processes_max, bytes_max, reserve;
static char *pid_file; /* Podman's container does not descend from the reaper */
static callback *on_exceeded;
static struct timer timer;

static long long least(long long a, long long b)
{
	return a < b ? a : b;
}

static long long limit_of(const char *key)
{
	long long limit = setting_count("sandbox.%s", key);
	return limit ? limit : UNLIMITED;
}

static void add_engine_options(const struct sandbox *sandbox, struct strings *argv)
{
	autofree char *memory = format("%lldm", bytes_max / MIB);
	autofree char *processes = format("%lld", processes_max);
	strings_add(argv, "--memory", memory);
	if (!text_equal(sandbox->runtime, "container")) /* Apple's, which has a kernel to itself */
		strings_add(argv, "--memory-swap", memory, "--pids-limit", processes);
}

char *guest_limits_plan(const struct sandbox *sandbox, struct launch *launch)
{
	if (!sandbox->shared)
		return xstrdup("");
	processes_max = limit_of("guest_processes");
	bytes_max = limit_of("guest_memory") * MIB;
	/* Less on a machine that is short already, or no guest could ever run there. */
	reserve = least(platform_memory("MemTotal") / 10, platform_memory("MemAvailable") / 2);
	if (!reserve || !text_in(sandbox->runtime, "bwrap podman")) {
		add_engine_options(sandbox, &launch->argv);
		return xstrdup("");
	}
	workspace = sandbox->workspace;
	if (launch->kind == LAUNCH_CONTAINER) {
		autofree char *name = format("container.%llx", clock_unique_us());
		pid_file = workspace_state(workspace, name);
		strings_add(&launch->argv, "--pidfile", pid_file);
	}
	/* Set inside the user namespace, it counts none of the owner's processes. dash calls it -p. */
	return format("{ ulimit -u %lld || ulimit -p %lld; echo 1000 >/proc/self/oom_score_adj; } "
	              "2>/dev/null; ",
	              processes_max, processes_max);
}

void guest_limits_lower_priority(void)
{
	if (workspace)
		setpriority(PRIO_PROCESS, 0, NICENESS);
}

static struct usage measure(bool exact)
{
	if (!pid_file)
		return platform_usage_below(getpid(), exact);
	autofree char *pid = file_text(pid_file);
	return platform_usage_below(pid ? (pid_t)strtol(pid, NULL, 10) : 0, exact);
}

/* The machine's reserve covers memory that shows in no process, such as pipes and memfds. */
static void check_usage(void *context)
{
	struct usage usage = measure(false);
	if (usage.bytes > bytes_max)
		usage = measure(true);
	long long spare = platform_memory("MemAvailable") - reserve;
	autofree char *reason = NULL;
	if (usage.bytes > bytes_max)
		reason = format("it used more than %lld MiB (sandbox.guest_memory)", bytes_max / MIB);
	else if (!getuid() && usage.threads > processes_max) /* the kernel exempts root from ulimit */
		reason = format("it ran more than %lld processes (sandbox.guest_processes)", processes_max);
	else if (spare < 0)
		reason = xstrdup("the machine was running out of memory");
	if (reason) {
		on_exceeded(NULL);
		workspace_alert(workspace, "the sandbox was ended, as %s", reason);
		return;
	}
	long long safe = least(bytes_max - usage.bytes, spare) / BYTES_PER_MS;
	timer_start(&timer, least(INTERVAL_MIN + safe, INTERVAL_MAX), check_usage, NULL);
}

void guest_limits_watch(callback *exceeded)
{
	on_exceeded = exceeded;
	if (workspace)
		timer_start(&timer, INTERVAL_MIN, check_usage, NULL);
}

void guest_limits_finish(void)
{
	if (pid_file)
		unlink(pid_file);
}
