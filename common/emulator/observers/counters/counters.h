// Counts what a launch costs, line by line.
#pragma once

#include "common/emulator/observers/watch.h"

void tally_request(Watch *watch, const Request *request);
void tally_instructions(Watch *watch, const SiteCount *counts);

// Adds the launch to the device's counters.
void tally_deliver(Watch *watch);
