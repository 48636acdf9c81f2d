// What the sandbox's own files need to know about folders and users.
#pragma once

#include "grader/os/sandbox/sandbox.h"

bool changes_user(Isolation isolation);

// Whether every folder on the way to an absolute path lets any user through.
bool others_can_reach(const char *path);

// Removes the folders that a killed grader left behind.
void remove_abandoned_folders(bool is_for_others);
