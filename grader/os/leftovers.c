#include "grader/os/leftovers.h"

#include <limits.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_LEFTOVERS = 512, BEING_FILLED = -1 };

// An owner of 0 marks a free place. A forked process leaves its parent's folders alone.
static _Atomic pid_t owners[MAX_LEFTOVERS];
static char folders[MAX_LEFTOVERS][PATH_MAX];

static atomic_bool is_ending;

void leftover_add(const char *folder) {
  for (size_t i = 0; i < MAX_LEFTOVERS; i++) {
    pid_t none = 0;
    if (!atomic_compare_exchange_strong(&owners[i], &none, BEING_FILLED)) continue;
    snprintf(folders[i], PATH_MAX, "%s", folder);
    owners[i] = getpid();
    break;
  }
  if (!is_ending) return;
  rmdir(folder);
  for (;;) pause();
}

void leftover_forget(const char *folder) {
  pid_t own = getpid();
  for (size_t i = 0; i < MAX_LEFTOVERS; i++)
    if (owners[i] == own && strcmp(folders[i], folder) == 0) owners[i] = 0;
}

// Walking a tree allocates memory, which a signal handler must not, so rm does it.
void leftovers_remove(void) {
  is_ending = true;
  char program[] = "rm", options[] = "-rf", end_of_options[] = "--";
  char *arguments[3 + MAX_LEFTOVERS + 1] = {program, options, end_of_options};
  size_t count = 3;
  pid_t own = getpid(), remover;
  for (size_t i = 0; i < MAX_LEFTOVERS; i++)
    if (owners[i] == own) arguments[count++] = folders[i];
  if (count > 3 && posix_spawnp(&remover, program, NULL, NULL, arguments, environ) == 0)
    waitpid(remover, NULL, 0);
}
