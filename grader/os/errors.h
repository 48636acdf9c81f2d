// How a command says that it cannot go on.
#pragma once

#include "common/base/text.h"

// Both print "gpulab: " and the message on stderr, and return the matching exit status.
int usage_error(const char *format, ...) PRINTF_LIKE(1);
int fault_error(const char *format, ...) PRINTF_LIKE(1);
