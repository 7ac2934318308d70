/* Hears Discord until the loop ends, and returns its status. */
#pragma once

int discord_receive(void);
