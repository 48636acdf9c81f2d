// The sandbox, as the commands that take --sandbox set it up. Each prints its own errors.
#pragma once

#include "grader/os/sandbox/sandbox.h"

bool parse_isolation(const char *value, Isolation *isolation);

// Chooses the sandbox, and makes sure that it hides the kit and `secret` (which may be NULL).
// Returns an exit status. Call sandbox_free either way.
int prepare_sandbox(Sandbox *sandbox, Isolation wanted, const Paths *paths, const char *secret);
