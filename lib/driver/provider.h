/* A provider is an agent's name in the settings. These find its parts on the host. */
#pragma once

#include "store/settings/manifest.h"

/* The caller frees these. claw-driver(7) lists the keys of a manifest. */
char *provider_driver(const char *name); /* the user's own, or else the shipped one */
char *provider_file(const char *name, const char *file); /* another in its folder, likewise */
char *provider_directory(const cJSON *manifest); /* the agent's own, with its login; or NULL */
char *provider_program(const cJSON *manifest);   /* or NULL */

const char *provider_title(const char *name); /* its name in messages; borrowed */

bool provider_names_key(const cJSON *manifest, const char *name); /* as a variable with a key */

/* Whether its manifest names keys, and models.guest_env has none that it reads. */
bool provider_lacks_guest_key(const char *name);

/* Whether an agent may use the mail, calendar and other services that its account is linked to. */
bool provider_connectors_on(void);

/* A variable as the owner gives it to agents: from models.env, or else our own. Borrowed. */
const char *owner_variable(const char *name); /* or NULL, also for a NULL name */
const char *owner_search_path(void);
struct strings owner_assignments(void); /* models.env as NAME=value, for a program on the host */
