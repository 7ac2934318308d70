/* The sandbox's port for libexec/gateway, which is started when the agent first connects. */
#pragma once

#include "sandbox.h"

void gateway_prepare(const cJSON *loan); /* notes the owner's proxy, before claw's replaces it */

/*
 * Opens the port if the loan has routes, and puts its address in the loan's variables and files.
 * False if the private home's files must keep the address of another sandbox, which still runs.
 */
bool gateway_open(const struct sandbox *sandbox, cJSON *loan);
