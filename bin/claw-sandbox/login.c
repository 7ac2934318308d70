#include "login.h"

#include "base/file/file.h"
#include "base/log.h"
#include "base/platform/platform.h"
#include "base/process/child.h"
#include "driver/loan.h"
#include "driver/provider.h"
#include "driver/renewal.h"
#include "gateway.h"
#include "keys.h"
#include "login_file.h"
#include "network.h"
#include "old_copies.h"
#include "subscription.h"
#include "workspace/bound_files.h"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static cJSON *loan, *owners_files; /* the second as they were before the login program's edits */
static long long tokens_version;
static struct buf key_files; /* for bound_files.h */
static bool renews, tried_renewing;

/* A number that changes whenever one of the owner's token files does. */
static long long version_of_tokens(const struct sandbox *sandbox)
{
	long long version = 0;
	json_each (line, json_get(sandbox->manifest, "login_file")) {
		autologin struct login_file file = login_file_of(sandbox->manifest, line);
		struct stat status;
		if (file.holds_tokens && stat(file.original, &status) == 0)
			version += platform_changed(&status) + (long long)status.st_ino;
	}
	return version;
}

/* Not child_start, as the reaper has yet to be forked and would inherit the loop. */
static cJSON *pipe_through(const char *program, const cJSON *input)
{
	autofree char *text = json_print(input);
	autobuf struct buf output = {0};
	int ends[2], how = 0;
	pid_t pid = socketpair(AF_UNIX, SOCK_STREAM, 0, ends) ? -1 : fork();
	if (pid < 0)
		die(EX_OSERR, "cannot fork: %s", strerror(errno));
	if (pid == 0) {
		dup2(ends[1], STDIN_FILENO);
		dup2(ends[1], STDOUT_FILENO);
		if (chdir("/") == 0)
			execl(program, program, (char *)NULL);
		die(EX_CONFIG, "cannot run %s: %s", program, strerror(errno));
	}
	close(ends[1]);
	fd_write(ends[0], text, strlen(text));
	shutdown(ends[0], SHUT_WR);
	fd_read(ends[0], &output, SIZE_MAX / 2);
	close(ends[0]);
	waitpid(pid, &how, 0);
	if (child_status(how) == EX_CONFIG) /* it has said why */
		exit(EX_CONFIG);
	cJSON *result = how ? NULL : json_parse(buf_text(&output), output.length, NULL);
	if (!cJSON_IsObject(json_get(result, "variables")))
		die(EX_CONFIG, "%s failed, or did not print a loan", program);
	return result;
}

static void make_loan(const struct sandbox *sandbox)
{
	autofree char *program = provider_file(sandbox->provider, "login");
	autofree char *directory = provider_directory(sandbox->manifest);
	cJSON_Delete(loan);
	loan = json_make(
	    "{manifest: %p, shared: %p, directory: %s, variables: %p, command: %p, files: {}, "
	    "headers: {}, routes: [], addresses: [], subscriptions: {}}",
	    json_copy(sandbox->manifest), cJSON_CreateBool(sandbox->shared), directory,
	    json_copy(sandbox->variables), cJSON_CreateArray());
	for (size_t i = 0; i < sandbox->command.count; i++)
		cJSON_AddItemToArray(json_get(loan, "command"),
		                     cJSON_CreateString(sandbox->command.items[i]));
	tokens_version = version_of_tokens(sandbox);
	json_each (line, sandbox->shared ? NULL : json_get(sandbox->manifest, "login_file")) {
		autologin struct login_file file = login_file_of(sandbox->manifest, line);
		json_set(json_get(loan, "files"), file.name, login_file_read(&file));
	}
	cJSON_Delete(owners_files);
	owners_files = json_copy(json_get(loan, "files"));
	if (file_exists(program)) {
		autojson cJSON *unedited = loan;
		loan = pipe_through(program, unedited);
	}
}

static bool holds_routed_key(const cJSON *value)
{
	json_each (member, value)
		if (holds_routed_key(member))
			return true;
	json_each (route, cJSON_IsString(value) ? json_get(loan, "routes") : NULL)
		json_each (key, json_get(route, "headers"))
			if (json_is(key, "text", value->valuestring))
				return true;
	return false;
}

/* In a file that changes all the time, with a token or an agent's state, only the keys count. */
static void list_key_files(const struct sandbox *sandbox)
{
	bool subscribed = json_first(json_get(loan, "subscriptions"));
	json_each (line, json_get(sandbox->manifest, "login_file")) {
		autologin struct login_file file = login_file_of(sandbox->manifest, line);
		autofree char *real = realpath(file.original, NULL);
		if (!file.in_home && !(file.holds_tokens && subscribed)) {
			bound_files_add(&key_files, real ? real : file.original, true);
			continue;
		}
		json_each (member, json_member(owners_files, file.name))
			if (holds_routed_key(member))
				bound_files_add_member(&key_files, file.original, member);
	}
}

void login_add_key_files(struct buf *inodes)
{
	buf_add(inodes, buf_text(&key_files), key_files.length);
}

void login_prepare(struct sandbox *sandbox, bool may_renew)
{
	if (sandbox->git_only)
		return;
	old_copies_remove(sandbox);
	if (sandbox->no_login) {
		keys_withhold_all(sandbox->variables);
		return;
	}
	long long started = clock_now();
	keys_inherit(sandbox);
	make_loan(sandbox);
	renews = may_renew;
	tried_renewing = renews && subscription_is_due(loan);
	if (tried_renewing) {
		autoclose int lock = subscription_lock(sandbox);
		make_loan(sandbox); /* another workspace may have had it renewed meanwhile */
		if (subscription_renew(sandbox, loan, lock, started))
			make_loan(sandbox);
	}
	keys_route(sandbox, loan);
	if (!sandbox->shared && json_first(json_get(loan, "routes")))
		list_key_files(sandbox);
	cJSON_Delete(sandbox->variables);
	sandbox->variables = json_get(loan, "variables");
	gateway_prepare(loan);
}

static void write_files(const struct sandbox *sandbox, bool only_tokens)
{
	autojson cJSON *unwritten = json_copy(json_get(loan, "files"));
	json_each (line, json_get(sandbox->manifest, "login_file")) {
		autologin struct login_file file = login_file_of(sandbox->manifest, line);
		if (file.holds_tokens || !only_tokens)
			login_file_write(sandbox, &file, loan_file(loan, file.name));
		json_set(unwritten, file.name, NULL);
	}
	json_each (added, only_tokens ? NULL : unwritten) { /* by the login program */
		autojson cJSON *line = cJSON_CreateString(added->string);
		autologin struct login_file file = login_file_of(sandbox->manifest, line);
		login_file_write(sandbox, &file, added);
	}
	subscription_schedule(sandbox, loan, tried_renewing);
}

void login_lend_tokens(const struct sandbox *sandbox)
{
	write_files(sandbox, true);
}

void login_lend(const struct sandbox *sandbox)
{
	if (!loan)
		return;
	/* The workspace may have been the owner's alone when it last ran another agent. */
	json_each (manifest, sandbox->shared ? manifests(DRIVER_MANIFESTS) : NULL)
		json_each (line, manifest == sandbox->manifest ? NULL : json_get(manifest, "login_file")) {
			autologin struct login_file file = login_file_of(manifest, line);
			login_file_write(sandbox, &file, NULL);
		}
	json_each (address, json_get(loan, "addresses"))
		network_allow_model(address->valuestring);
	write_files(sandbox, !gateway_open(sandbox, loan));
}

void login_watch(const struct sandbox *sandbox, int events)
{
	if (!json_first(json_get(loan, "subscriptions")))
		return;
	renewal_open(sandbox->workspace, sandbox->provider);
	renewal_keep(renews && !sandbox->caller_renews);
	platform_events_add(events, json_text(loan, "directory"));
}

void login_follow_owner(const struct sandbox *sandbox)
{
	if (!json_first(json_get(loan, "subscriptions")))
		return;
	long long before = tokens_version;
	tokens_version = version_of_tokens(sandbox);
	if (tokens_version != before)
		renewal_follow_owner();
}
