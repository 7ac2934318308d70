#include "proof.h"

#include "base/file/file.h"
#include "base/log.h"
#include "base/text/text.h"
#include "store/settings/home.h"

#include <errno.h>

/* Returns its path, quoted for the shell. */
static char *make_file(const char *name, struct view *shown_in)
{
	autofree char *path = home_path("state/proof/%s", name);
	if (!file_create(path, "x\n", 2, FILE_UNSYNCED) && errno != EEXIST)
		die(EX_TEMPFAIL, "cannot write %s: %s", path, strerror(errno));
	if (shown_in)
		view_add(shown_in, VIEW_READ, path);
	return text_shell_word(path);
}

char *proof_plan(struct view *view)
{
	autofree char *shown = make_file("read-only", view), *hidden = make_file("hidden", NULL);
	return format("refuse() { echo \"the sandbox $1\" >&2; exit %d; }; "
	              "{ true <%s; } 2>/dev/null || refuse 'does not show the files of this machine'; "
	              "{ true >>%s; } 2>/dev/null && refuse 'lets a read-only file be written'; "
	              "{ true <%s; } 2>/dev/null && refuse 'lets a private file be read'; ",
	              RUNTIME_FAILED, shown, shown, hidden);
}
