// Chooses what a run grades on. Each function prints its own errors and returns an exit status.
#pragma once

#include "grader/lab/catalog.h"

typedef struct Session Session;

typedef enum { BACKEND_AUTO, BACKEND_GPU, BACKEND_EMULATOR } BackendChoice; // of --backend

// Finds the compilers, and the GPU if it is wanted. Call it before any thread is started.
int prepare_machine(Session *session, const Catalog *catalog, BackendChoice choice);

// Takes the value of --device, which may be NULL.
int choose_device(Session *session, const char *name);

// Measures now every ceiling that these labs will need, so that forked graders share them.
int measure_machine(Session *session, const Catalog *catalog);
