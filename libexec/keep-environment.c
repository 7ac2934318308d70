/* Keeps those of the shell's variables that claw or an agent reads, for every later start. */
#include "base/file/file.h"
#include "base/process/program.h"
#include "base/process/zone.h"
#include "base/text/pattern.h"
#include "base/text/text.h"
#include "driver/loan.h"
#include "driver/provider.h"
#include "store/settings/environment.h"
#include "store/settings/schema.h"
#include "store/settings/settings.h"

#include <stdio.h>

#define GENERAL_VARIABLES                                                                          \
	"PATH TZ SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS AWS_REGION AWS_DEFAULT_REGION "        \
	"http_proxy https_proxy all_proxy no_proxy HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY"

extern char **environ;

static const char usage[] = "usage: keep-environment\n";

static bool is_in_name(char c)
{
	return text_is_alnum(c) || c == '_';
}

static bool mentions(const char *text, const char *name)
{
	for (const char *at = text; at && (at = strstr(at, name)); at++)
		if ((at == text || !is_in_name(at[-1])) && !is_in_name(at[strlen(name)]))
			return true;
	return false;
}

/* An agent's own settings may name any variable as the key of a server. */
static bool login_mentions(const cJSON *manifest, const char *name)
{
	autofree char *directory = provider_directory(manifest);
	json_each (line, directory ? json_get(manifest, "login_file") : NULL) {
		int length = (int)strcspn(line->valuestring, " ");
		autofree char *path = format("%s/%.*s", directory, length, line->valuestring);
		autofree char *text = file_text(path);
		if (mentions(text, name))
			return true;
	}
	return false;
}

static bool agent_reads(const cJSON *manifest, const char *name)
{
	if (manifest_matches(manifest, "variables", name) || manifest_matches(manifest, "keys", name))
		return true;
	autofree char *text = json_print(manifest);
	return (text_matches(name, "[A-Z]*_*") && mentions(text, name)) ||
	       (text_matches(name, SECRET_VARIABLES) && login_mentions(manifest, name));
}

static bool is_needed(const char *name)
{
	for (const struct setting *row = schema_first(); row; row = row->next)
		if (text_equal(name, row->variable))
			return !text_equal(row->key, "log_level"); /* that is meant for one run */
	json_each (manifest, manifests(DRIVER_MANIFESTS))
		if (agent_reads(manifest, name))
			return true;
	return text_in(name, GENERAL_VARIABLES);
}

static void list_needed(struct strings *names)
{
	for (char **entry = environ; *entry; entry++) {
		autofree char *name = xstrndup(*entry, strcspn(*entry, "="));
		if (text_is_name(name) && !strings_have(names, name) && is_needed(name))
			strings_add(names, name);
	}
}

int main(int argc, char **argv)
{
	program_start_helper(argv, usage);
	program_option(argc, argv, NULL);
	settings_open(NULL);
	zone_use(NULL); /* the shell's own TZ, which the setting timezone has just replaced */

	autostrings struct strings names = {0};
	autobuf struct buf given = {0};
	autobuf struct buf earlier = {0};
	environment_list(&names);
	list_needed(&names);
	strings_sort(&names);
	for (size_t i = 0; i < names.count; i++) {
		const char *name = names.items[i], *value = getenv(name);
		if (value && text_blank(value))
			value = NULL;
		autofree char *kept = environment_kept(name);
		if (environment_was_restored(name))
			buf_printf(&earlier, " %s", name);
		else if (text_equal(kept, value))
			continue;
		else if (!environment_keep(name, value)) /* claw must start on a full disk too */
			log_warn("cannot keep %s for later starts: %s", name, strerror(errno));
		else if (value && !text_equal(name, "PATH"))
			buf_printf(&given, " %s", name);
	}
	if (given.length)
		fprintf(stderr, "claw: keeping for later starts:%s\n", given.data);
	if (earlier.length)
		fprintf(stderr, "claw: using from an earlier start:%s; 'NAME= claw restart' forgets one\n",
		        earlier.data);
	return EX_OK;
}
