#include "actions.h"

#include "access/access.h"
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/process/child.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "net/address.h"
#include "workspace/network_rules.h"
#include "workspace/rate_limit.h"
#include "workspace/workspace.h"

#include <utime.h>

#define QUESTIONS_AN_HOUR 6

static char *answer;

static void answered(void *context, struct child *ask)
{
	answer = text_trim(xstrdup(buf_text(&ask->output)));
	loop_exit(EX_OK);
}

/* It goes to the owner's own chat, even from a guest's workspace. `answer` is "" if none came. */
static void put_question(const char *workspace, const struct destination *destination,
                         const struct strings *private_addresses)
{
	autofree char *wanted = destination_text(destination), *ask = program_path("libexec/claw/ask");
	autobuf struct buf question = {0};
	buf_printf(&question, "May the %sworkspace `%s` reach `%s`?",
	           workspace_is_shared(workspace) ? "shared " : "", workspace, wanted);
	for (size_t i = 0; i < private_addresses->count; i++)
		buf_printf(&question, "%s`%s`", i ? ", " : " That is on your machine or your network, at ",
		           private_addresses->items[i]);
	buf_puts(&question, private_addresses->count ? "." : "");
	if (!child_start(
	        &(struct child_plan){.argv = (char *[]){ask, question.data, "Allow", "Deny", NULL},
	                             .variables = (char *[]){"CLAW_CONFINED", NULL},
	                             .exited = answered}))
		die(EX_UNAVAILABLE, "cannot ask the owner: %s", strerror(errno));
	loop_run();
}

/* Under allowlist a name is not looked up before it is allowed, as that could carry data out. */
static bool may_resolve(const cJSON *rules, const struct destination *destination)
{
	autofree char *address = address_parse(destination->host);
	return address || text_equal(destination->host, "localhost") ||
	       !text_equal(network_mode(rules), "allowlist") ||
	       json_true(network_rule_for(rules, destination->host, destination->port), "allow");
}

static bool is_granted(const cJSON *rule, const struct destination *destination,
                       const struct strings *private_addresses)
{
	for (size_t i = 0; i < private_addresses->count; i++)
		if (!json_has(json_get(rule, "addresses"), private_addresses->items[i]))
			return false;
	return json_true(rule, "allow") && json_is(rule, "host", destination->host) &&
	       json_integer(rule, "port") == destination->port;
}

bool ask_to_allow(const char *workspace, const struct destination *destination)
{
	/* Waits for any open question about it. The file also keeps the proxy from asking. */
	autofree char *wanted = destination_text(destination), *digest = text_digest("%s", wanted);
	autofree char *name = format(NETWORK_ASKED "/%s", digest);
	autofree char *marker = workspace_state(workspace, name);
	autoclose int lock = lock_wait(marker);
	utime(marker, NULL);

	autojson cJSON *rules = network_rules_read(workspace, NULL);
	const cJSON *rule = network_rule_for(rules, destination->host, destination->port);
	if (rule && !json_true(rule, "allow"))
		return false;
	autostrings struct strings private_addresses = {0};
	if (may_resolve(rules, destination))
		rules_private_addresses(destination->host, &private_addresses);
	if (is_granted(rule, destination, &private_addresses))
		return true;

	/* All guests share one limit, or many of them could flood the owner. */
	bool shared = workspace_is_shared(workspace);
	if (!rate_limit_take(shared ? WORKSPACE_MAIN : workspace,
	                     shared ? "guests-network-questions" : "network-questions", 1,
	                     QUESTIONS_AN_HOUR, HOUR)) {
		file_discard(marker);
		die(EX_TEMPFAIL, "the owner is asked about the network at most %d times an hour",
		    QUESTIONS_AN_HOUR);
	}
	put_question(workspace, destination, &private_addresses);
	if (text_equal(answer, "Allow"))
		rules_allow(workspace, destination, &private_addresses);
	else if (text_equal(answer, "Deny"))
		rules_deny(workspace, destination);
	return text_equal(answer, "Allow");
}
