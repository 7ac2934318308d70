/* Passes a sandbox's requests on to a model's API, and adds the key that the sandbox never sees. */
#include "base/process/loop.h"
#include "base/process/program.h"
#include "base/text/secret.h"
#include "base/text/text.h"
#include "connection.h"
#include "store/settings/home.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#define LISTENER 3

static const char usage[] = "usage: gateway\n"
                            "Serves the listening socket on descriptor 3, by the routes in "
                            "CLAW_ROUTES, until stdin ends.\n";

extern char **environ;

static cJSON *routes;

/* On some systems, a sandboxed process can read the environment that another was started with. */
static void move_environment(void)
{
	static struct strings copy;
	for (char **entry = environ; *entry; entry++) {
		if (!text_starts(*entry, "CLAW_ROUTES="))
			strings_add(&copy, *entry);
		memset(*entry, 0, strlen(*entry));
	}
	environ = copy.items;
}

static void accept_client(void *context, short events)
{
	int client = accept(LISTENER, NULL, NULL);
	if (client < 0)
		return;
	fcntl(client, F_SETFD, FD_CLOEXEC);
	fd_set_nonblocking(client);
	setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
	connection_open(client, routes);
}

int main(int argc, char **argv)
{
	program_start(argv, usage);
	program_option(argc, argv, NULL);
	const char *text = getenv("CLAW_ROUTES");
	if (!text || !(routes = json_parse(text, strlen(text), NULL)))
		program_misuse("CLAW_ROUTES is not JSON");
	move_environment();
	json_each (route, routes)
		json_each (key, json_get(route, "headers"))
			secret_register(json_text(key, "text"));
	home_open("queue");

	fcntl(LISTENER, F_SETFD, FD_CLOEXEC);
	fd_set_nonblocking(LISTENER);
	loop_watch(LISTENER, POLLIN, accept_client, NULL);
	loop_exit_with_stdin();
	return loop_run();
}
