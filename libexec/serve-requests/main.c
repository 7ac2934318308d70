/* Runs libexec/claw/requests/VERB for each request from a sandbox, and exits when none is left. */
#include "base/process/child.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "request.h"
#include "store/settings/home.h"
#include "workspace/rate_limit.h"

#define REQUESTS_A_MINUTE 120
#define JOBS_MAX 16
#define HEARTBEAT_INTERVAL 100
#define MISSED_HEARTBEATS_MAX 50 /* counted, not timed, as a machine may sleep */

static const char usage[] = "usage: serve-requests WORKSPACE\n";

static struct job {
	struct request *request;
	struct child *child;
	long long heartbeat;
	int missed;
} jobs[JOBS_MAX];

static const char *workspace;
static struct timer take_timer, heartbeat_timer;
static bool stopping;

static void take_requests(void *context);

static void refuse(struct request *request, int status, const char *template, ...) PRINTF(3);
static void refuse(struct request *request, int status, const char *template, ...)
{
	va_list values;
	va_start(values, template);
	autofree char *reason = vformat(template, values);
	va_end(values);
	autobuf struct buf errors = {0};
	buf_printf(&errors, "claw: %s\n", reason);
	request_answer(request, status, &(struct buf){0}, &errors);
}

static void finished(void *context, struct child *child)
{
	struct job *job = context;
	if (child->ending)
		buf_puts(&child->errors, "claw: the host ended this request before it was done\n");
	request_answer(job->request, child->status, &child->output, &child->errors);
	*job = (struct job){0};
	timer_start(&take_timer, 0, take_requests, NULL);
}

static void start(struct job *job, struct request *request, const char *handler)
{
	autofree char *prefix = program_path("%s", "");
	autostrings struct strings variables = {0};
	strings_take(&variables, format("CLAW_PREFIX=%.*s", (int)strlen(prefix) - 1, prefix));
	strings_take(&variables, format("CLAW_WORKSPACE=%s", workspace));
	strings_take(&variables, format("CLAW_DIRECTORY=%s", request->directory));
	strings_add(&variables, "CLAW_CONFINED=1");
	log_info("workspace %s requests %s", workspace, request->words.items[0]);
	replace(&request->words.items[0], xstrdup(handler));
	job->child = child_start(&(struct child_plan){.argv = request->words.items,
	                                              .variables = variables.items,
	                                              .directory = "/",
	                                              .exited = finished,
	                                              .context = job});
	if (!job->child) {
		refuse(request, EX_UNAVAILABLE, "the host cannot run it: %s", strerror(errno));
		return;
	}
	job->request = request;
	if (request->input.length)
		writer_add(&job->child->input, request->input.data, request->input.length);
	writer_close(&job->child->input);
}

static void serve(struct request *request)
{
	const char *verb = request->error ? "" : request->words.items[0];
	autofree char *path = program_path("libexec/claw/requests/%s", verb);
	autofree char *handler = text_is_name(verb) ? program_find(path, NULL) : NULL;
	struct job *job = jobs;
	while (job < jobs + JOBS_MAX && job->request)
		job++;
	if (request->error)
		refuse(request, EX_DATAERR, "%s", request->error);
	else if (!handler)
		refuse(request, EX_USAGE, "there is no command '%.50s' in a sandbox; try 'claw help'",
		       verb);
	else if (job == jobs + JOBS_MAX)
		refuse(request, EX_TEMPFAIL, "at most %d requests can be under way at once", JOBS_MAX);
	else if (!rate_limit_take(workspace, "requests", 1, REQUESTS_A_MINUTE, MINUTE))
		refuse(request, EX_TEMPFAIL, "past the limit of %d requests a minute", REQUESTS_A_MINUTE);
	else
		start(job, request, handler);
}

/* Ends each job whose client has gone, so that a question does not outlive the agent. */
static void check_clients(void *context)
{
	for (struct job *job = jobs; job < jobs + JOBS_MAX; job++) {
		long long heartbeat = job->request ? request_heartbeat(job->request) : 0;
		job->missed = job->request && heartbeat == job->heartbeat ? job->missed + 1 : 0;
		job->heartbeat = heartbeat;
		if (job->request && (heartbeat < 0 || job->missed >= MISSED_HEARTBEATS_MAX))
			child_end(job->child);
	}
	timer_start(&heartbeat_timer, HEARTBEAT_INTERVAL, check_clients, NULL);
	take_requests(NULL);
}

static void take_requests(void *context)
{
	bool busy = !stopping && requests_take(serve);
	if (busy)
		timer_start(&take_timer, 1, take_requests, NULL);
	for (size_t i = 0; i < JOBS_MAX; i++)
		busy |= jobs[i].request != NULL;
	if (!busy)
		loop_exit(EX_OK);
}

static void stop(void)
{
	stopping = true;
	for (size_t i = 0; i < JOBS_MAX; i++)
		if (jobs[i].request)
			child_end(jobs[i].child);
	take_requests(NULL);
}

int main(int argc, char **argv)
{
	program_start(argv, usage);
	program_option(argc, argv, NULL);
	if (argc - optind != 1 || !text_is_name(workspace = argv[optind]))
		program_misuse("give the name of a workspace");
	home_open("queue");
	if (!requests_open(workspace))
		die(EX_TEMPFAIL, "cannot open the requests of %s: %s", workspace, strerror(errno));
	loop_on_stop(stop);
	timer_start(&heartbeat_timer, 0, check_clients, NULL);
	return loop_run();
}
