/* The owner's MCP servers. They often hold keys, so only those that the settings name are lent. */
#pragma once

#include "sandbox.h"
#include "view.h"

void mcp_servers_lend(struct sandbox *sandbox, struct view *view);

void mcp_servers_print(const char *provider); /* the name of each that the owner has, on a line */
