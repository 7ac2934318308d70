#include "driver/advice.h"

#include "base/text/text.h"
#include "driver/driver.h"
#include "store/settings/manifest.h"
#include "workspace/workspace.h"

char *advice_for(const cJSON *manifest, const char *cause)
{
	if (text_equal(cause, "login") && workspace_is_shared(driver_workspace()))
		return xstrdup("A shared workspace never gets your login. Put a working API key for this "
		               "agent in models.guest_env.");
	if (text_equal(cause, "login") && json_get(manifest, "login_hint"))
		return format("Where claw runs, %s.", manifest_value(manifest, "login_hint"));
	if (text_equal(cause, "missing") && !json_get(manifest, "package"))
		return format("Install it, or set models.%s.path.", manifest->string);
	if (text_equal(cause, "missing"))
		return format("Install it with `npm install -g %s`, or set models.%s.path.",
		              manifest_value(manifest, "package"), manifest->string);
	return NULL;
}
