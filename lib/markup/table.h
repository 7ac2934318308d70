/* Tables, which no platform has. Private to this folder. */
#pragma once

#include "markup/document.h"

#define CELL_END "\x1f"

/* `cells` holds every cell, the header row first, each ended by CELL_END. */
void table_add(struct document *document, const char *cells, size_t columns, const char *aligns);
