/* The side of a driver that faces claw. claw-driver(7) has the protocol. */
#pragma once

#include "base/process/child.h"
#include "base/text/json.h"

/*
 * Reads the options and the settings. If an option such as --check was given, returns it as a
 * request, {type: models|check|terminal|delete|import|sessions, session}. Otherwise NULL.
 */
cJSON *driver_open(int argc, char **argv, const char *provider);

/* Serves that one request, or each on stdin, and returns when the agent has been ended. */
int driver_run(void (*serve)(const cJSON *request));

/* Takes the event over. Under an option, `model` and `done` are printed and `failed` is logged. */
void driver_emit(cJSON *event);
void driver_done(const char *text);
void driver_note(const char *template, ...) PRINTF(1);
void driver_fail(const char *cause, const char *template, ...) PRINTF(2);

const char *driver_workspace(void);

/* In a project, where the agent does not start there: the workspace. Else NULL. Caller frees. */
char *driver_own_directory(void);

/*
 * Starts the agent in the workspace's sandbox, with the plan's argv and callbacks. There is one at
 * a time. NULL, with errno, if it cannot.
 */
struct child *driver_launch(struct child_plan plan);
#define DRIVER_NO_SANDBOX "cannot run claw-sandbox: %s"

/* The same, with all of its input. If it cannot, the result is NULL, after a `failed` event. */
struct child *driver_launch_with_input(struct child_plan plan, const char *input, size_t length);
_Noreturn void driver_exec(char *const *argv); /* the same, replacing this process */

struct child *driver_agent(void); /* or NULL */
