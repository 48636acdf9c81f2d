// Runs a kernel whose body is a few lines of PTX. Every body starts with %t and %b as its thread
// and block, %base pointing to `buffer` and %at to buffer[%t].
#pragma once

#include "common/emulator/exec/tests/rig.h"

enum { BUFFER_WORDS = 4096, MANY_WORKERS = 4 };

#define PRINTF_DECLARATION ".extern .func (.param .b32 r) vprintf(.param .b64 f, .param .b64 a);"

// Of the last kernel.
extern LaunchRig rig;
extern LaunchResult result;
extern uint32_t *buffer;

int forget_last_run(void **state);

Launch shape(uint32_t blocks, uint32_t threads);

// Fills in the rest of `launch`.
Launch load_kernel(const char *declarations, const char *body, Launch launch);
void run_with(const char *declarations, const char *body, Launch launch);
void run_cleanly(const char *declarations, const char *body, Launch launch);
