// Reads the JSON that common/emulator/device/report.c writes.
#pragma once

#include "grader/backend/emulator/emulation.h"
#include "grader/backend/emulator/host_lines.h"

// Free `report` whether or not this succeeds.
bool report_from_json(const json_t *json, HostLines *lines, EmulationReport *report);
