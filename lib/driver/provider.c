#include "driver/provider.h"

#include "base/file/file.h"
#include "base/process/program.h"
#include "base/text/pattern.h"
#include "base/text/text.h"
#include "driver/loan.h"
#include "store/settings/home.h"
#include "store/settings/settings.h"

char *provider_driver(const char *name)
{
	/* The user's own executable goes before the driver that a shipped manifest names. */
	autofree char *own = home_path("drivers/%s", name);
	if (file_exists(own) && !path_is_directory(own))
		return xstrdup(own);
	const char *shared = manifest_value(manifest_find(DRIVER_MANIFESTS, name), "driver");
	autofree char *path = home_or_shipped("drivers", shared ? shared : name);
	return format("%s%s", path, path_is_directory(path) ? "/driver" : "");
}

char *provider_file(const char *name, const char *file)
{
	autofree char *path = format("%s/%s", name, file), *own = home_path("drivers/%s", path);
	return file_exists(own) ? xstrdup(own) : program_path("libexec/claw/drivers/%s", path);
}

char *provider_directory(const cJSON *manifest)
{
	const char *moved = owner_variable(manifest_value(manifest, "directory_variable"));
	const char *usual = manifest_value(manifest, "directory");
	if (!usual)
		return NULL;
	autofree char *in_home = format("~/%s", usual);
	return path_expand(moved && *moved ? moved : in_home);
}

char *provider_program(const cJSON *manifest)
{
	const char *usual = manifest_value(manifest, "program");
	const char *chosen = usual ? setting_text("models.%s.path", manifest->string) : NULL;
	return usual ? program_find(chosen ? chosen : usual, owner_search_path()) : NULL;
}

const char *provider_title(const char *name)
{
	const char *title = manifest_value(manifest_find(DRIVER_MANIFESTS, name), "title");
	return title ? title : name;
}

bool provider_names_key(const cJSON *manifest, const char *name)
{
	json_each (line, json_get(manifest, "key"))
		if (text_starts(line->valuestring, name) && line->valuestring[strlen(name)] == ' ')
			return true;
	return manifest_matches(manifest, "keys", name);
}

bool provider_lacks_guest_key(const char *name)
{
	const cJSON *manifest = manifest_find(DRIVER_MANIFESTS, name);
	json_each (variable, setting("models.guest_env"))
		if (provider_names_key(manifest, variable->string) ||
		    (manifest_matches(manifest, "variables", variable->string) &&
		     text_matches(variable->string, SECRET_VARIABLES)))
			return false;
	return json_get(manifest, "key") || json_get(manifest, "keys");
}

bool provider_connectors_on(void)
{
	return text_equal(setting_text("models.connectors"), "on");
}

const char *owner_variable(const char *name)
{
	if (!name)
		return NULL;
	const char *configured = json_string(setting("models.env"), name);
	return configured ? configured : getenv(name);
}

struct strings owner_assignments(void)
{
	struct strings assignments = {0};
	json_each (variable, setting("models.env"))
		if (!text_equal(variable->string, "HOME"))
			strings_take(&assignments, format("%s=%s", variable->string, variable->valuestring));
	return assignments;
}

const char *owner_search_path(void)
{
	const char *path = owner_variable("PATH");
	return path ? path : "/usr/local/bin:/usr/bin:/bin";
}
