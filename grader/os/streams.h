// The standard streams, which a caller may close or stop reading.
#pragma once

#include <stdbool.h>

// Gives each closed stream /dev/null, or else the next file opened would take its place. Call once,
// at the start.
void open_closed_streams(void);

// As after `| head`.
bool output_has_lost_its_reader(void);
