// A lab's check.c runs inside the grader. These keep a crash in it from ending the grader too.
#pragma once

#include <stdbool.h>

#include "common/base/text.h"

// Calls `work`, and returns false if this thread crashed in it. A crash in a thread that the check
// started itself cannot be left behind: that is described on stderr, and the grader exits.
bool run_guarded(void (*work)(void *context), void *context);

// Appends a sentence on this thread's last crash, with the check's line if that is known.
void describe_crash(Text *text);
