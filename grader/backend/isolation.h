// The sandbox, as the commands that take --sandbox set it up. Each prints its own errors.
#pragma once

#include "grader/os/sandbox/sandbox.h"

bool parse_isolation(const char *value, Isolation *isolation);

// Returns false with the cause in `error`, and prints nothing. Call sandbox_free either way.
bool find_sandbox(Sandbox *sandbox, Isolation wanted, const Paths *paths, Text *error);

// Finds the sandbox, and makes sure that it hides the solutions, the cache and `secret` (which may
// be NULL). Returns an exit status. Call sandbox_free either way.
int prepare_sandbox(Sandbox *sandbox, Isolation wanted, const Paths *paths, const char *secret);
