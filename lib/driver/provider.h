/* What the sandbox must know of each agent: its program, its variables and its login's files. */
#pragma once

#include <stdbool.h>

struct login_file {
	const char *name;    /* in the agent's directory */
	bool holds_tokens;   /* which the agent may refresh */
	bool beside;         /* in the home instead, unless a variable has moved the directory */
	const char *only;    /* of a JSON object, the keys to give */
	const char *but_not; /* or those to hold back */
};

struct provider {
	const char *name, *program, *variables;
	const char *directory, *directory_variable; /* below a home, unless the variable moves it */
	struct login_file files[4];                 /* ends with a NULL name */
	const char *connectors_variable; /* one that turns them off when it is false, or NULL */
};

extern const struct provider providers[]; /* ends with a NULL name */

const struct provider *provider_find(const char *name); /* or NULL */

/* Whether an agent may use the mail, calendar and other services that its account is linked to. */
bool provider_connectors_on(void);

/* On the host. The caller frees these. */
char *provider_driver(const char *name); /* the user's own, or else the shipped one */
char *provider_directory(const struct provider *provider);
char *provider_program(const struct provider *provider); /* or NULL */
