// The emulator's counterpart of the CUDA driver: it answers the requests of one program.
#pragma once

#include "common/emulator/device/state.h"

// `shared_file` is a mapping of the whole file.
Driver *driver_create(const DeviceSetup *setup, const char *sass, uint8_t *shared_file);
void driver_destroy(Driver *driver);

// Any request at all is safe.
DeviceReply driver_answer(Driver *driver, DeviceRequest request);
