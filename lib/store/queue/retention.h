/* Keeps the directories that only grow within their quotas. */
#pragma once

/* Call for each record dealt with: about one call in a thousand does the work, a little later. */
void tidy_now_and_then(const char *id);
