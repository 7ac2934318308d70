#include "keychain.h"

#include "base/process/child.h"
#include "base/process/program.h"
#include "base/text/text.h"

#define TIMEOUT (30 * SECOND) /* macOS may ask the owner first */
#define NOT_FOUND 44

/* When its directory has been moved, the item's name ends in a digest of that path. */
static const char script[] =
    "moved=; [ \"$2\" = \"$HOME/.claude\" ] || "
    "moved=-$(printf %s \"$2\" | shasum -a 256 | cut -c 1-8)\n"
    "exec \"$0\" find-generic-password -a \"${USER:-$(id -un)}\" -w -s \"Claude Code$1$moved\"";

static void exited(void *context, struct child *child)
{
	autofree char *reason = child_failure(child);
	if (!child->status)
		*(char **)context = text_trim(buf_take(&child->output));
	else if (child->status != NOT_FOUND)
		log_warn("cannot read Claude Code's login from the Keychain: %s", reason);
	loop_exit(EX_OK);
}

char *keychain_read(const cJSON *loan, const char *suffix)
{
	autofree char *security = program_find("security", getenv("PATH"));
	if (!security || json_true(loan, "shared"))
		return NULL;
	autostrings struct strings argv = {0};
	char *item = NULL;
	strings_add(&argv, "/bin/sh", "-c", script, security, suffix, json_text(loan, "directory"));
	struct child *child =
	    child_start(&(struct child_plan){.argv = argv.items, .exited = exited, .context = &item});
	if (!child)
		die(EX_OSERR, "cannot run /bin/sh: %s", strerror(errno));
	child_end_after(child, TIMEOUT);
	loop_run();
	return item;
}
