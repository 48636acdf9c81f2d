// What the kernel says about this machine and about running processes.
#pragma once

#include <stddef.h>
#include <sys/types.h>

// The resident memory of a process and its descendants.
size_t resident_bytes(pid_t pid);

// The processor time that a process has used, in all its threads.
double processor_seconds(pid_t pid);

// What a new process could use, within this container's limit if there is one.
size_t available_memory_bytes(void);

// The processor's model name. The caller frees it.
char *processor_name(void);
