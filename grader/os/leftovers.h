// Temporary folders that must go even if a signal ends the program.
#pragma once

void leftover_add(const char *folder);
void leftover_forget(const char *folder);

// For a signal handler that will not return. Other threads can then add no more.
void leftovers_remove(void);
