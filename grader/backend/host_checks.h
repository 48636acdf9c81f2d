// Checks the host code of a program that has the user's terminal. The sanitizers write to a folder
// of their own, and their reports become findings.
#pragma once

#include "common/diag/finding.h"
#include "grader/backend/build/target.h"
#include "grader/os/child.h"

// Chooses the build's sanitizers. Returns what the user should be told of that, or NULL.
const char *host_checks_plan(const Paths *paths, Build *build);

// Returns the folder, or NULL if the build has no checks or it cannot be made; see errno then.
char *host_checks_begin(const Paths *paths, const Build *build, ChildOptions *options);

// Adds what was reported, and removes and frees the folder. NULL is allowed.
void host_checks_end(char *folder, Findings *findings);
