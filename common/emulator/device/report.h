// The device's report to the grader, as JSON. grader/backend/emulator/report.c reads it.
#pragma once

#include "common/emulator/device/state.h"

// What has happened since the last report. Commands that are still queued are finished first.
json_t *driver_report(Driver *driver, bool seek_leaks);
