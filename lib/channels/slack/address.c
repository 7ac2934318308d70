/* Slack's ids are capitals and digits. */
#include "access/identity.h"

#include "base/text/text.h"

#include <stdio.h>

static char *normalize(const char *id, bool of_group)
{
	return text_upper(xstrdup(id));
}

static const char *workspace_suffix(const char *id)
{
	static char lower[32];
	bool fits = snprintf(lower, sizeof lower, "%s", id) < (int)sizeof lower;
	return fits && text_is_name(lower) ? text_lower(lower) : NULL;
}

const struct address_format slack_addresses = {
    .channel = "slack", .normalize = normalize, .workspace_suffix = workspace_suffix};
