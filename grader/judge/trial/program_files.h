// A case's buffers as the files of a whole program.
#pragma once

#include "grader/judge/trial/trial.h"

// Writes those that it is given into its folder. Returns false if that failed the trial.
bool program_files_write(Trial *trial, Request *request);

// Once it has ended, reads those that it was to write.
void program_files_read(Trial *trial);
