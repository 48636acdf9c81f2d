#include "grader/judge/trial/crash_guard.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <omp.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/exit_status.h"
#include "common/base/memory.h"
#include "grader/os/tool.h"

enum { MAX_FRAMES = 32 };

typedef struct {
  sigjmp_buf way_out;
  int parallel_level; // a jump must not leave an OpenMP region
} CrashGuard;

typedef struct {
  int signal, frame_count;
  void *frames[MAX_FRAMES];
  void *trampoline; // to which the handler returns
} Crash;

static _Thread_local CrashGuard *innermost;
static _Thread_local Crash last_crash;
static _Atomic int guards_in_use;

// Only a check defines LAB_CHECK, so that tells its library from the others.
static bool find_in_check(const void *address, Dl_info *library) {
  void *handle =
      dladdr(address, library) ? dlopen(library->dli_fname, RTLD_NOW | RTLD_NOLOAD) : NULL;
  bool is_check = handle && dlsym(handle, "LAB_CHECK");
  if (handle) dlclose(handle);
  return is_check;
}

static void append_line_of_crash(Text *text) {
  for (int i = 1; i < last_crash.frame_count; i++) {
    Dl_info library;
    if (!find_in_check(last_crash.frames[i], &library)) continue;
    // But for the faulting instruction, each address is that of a return, and so one too late.
    bool is_return = last_crash.frames[i - 1] != last_crash.trampoline;
    char *offset =
        format_string("%tx", (char *)last_crash.frames[i] - (char *)library.dli_fbase - is_return);
    Text place = {0};
    if (run_for_output((const char *[]){"addr2line", "-e", library.dli_fname, offset, NULL},
                       &place)) {
      const char *line = text_string(&place), *remark = strstr(line, " (discriminator");
      text_append(text, " at %.*s", (int)(remark ? (size_t)(remark - line) : strcspn(line, "\n")),
                  line);
    }
    text_free(&place);
    free(offset);
    return;
  }
}

void describe_crash(Text *text) {
  text_append(text, "The lab's check.c crashed");
  append_line_of_crash(text);
  text_append(text, " (%s). It must test every output before it uses one as an index or a divisor.",
              strsignal(last_crash.signal));
}

static void on_crash(int number) {
  last_crash.signal = number;
  last_crash.trampoline = __builtin_return_address(0);
  last_crash.frame_count = backtrace(last_crash.frames, MAX_FRAMES);
  if (innermost && innermost->parallel_level == omp_get_level()) siglongjmp(innermost->way_out, 1);
  if (guards_in_use == 0) {
    signal(number, SIG_DFL);
    raise(number);
    return;
  }
  Text text = {0};
  describe_crash(&text);
  fprintf(stderr, "gpulab: fault: %s\n", text_string(&text));
  _exit(EXIT_FAULT);
}

static void install_handler(void) {
  static char stack[1 << 18]; // for when the main thread has used up its own
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  backtrace(last_crash.frames, 1); // its first call loads a library, which a handler must not
  const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
  for (size_t i = 0; i < COUNT_OF(signals); i++)
    sigaction(signals[i], &(struct sigaction){.sa_handler = on_crash, .sa_flags = SA_ONSTACK},
              NULL);
}

bool run_guarded(void (*work)(void *context), void *context) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, install_handler);
  CrashGuard guard = {.parallel_level = omp_get_level()}, *outer = innermost;
  volatile bool has_returned = false;
  guards_in_use++;
  if (sigsetjmp(guard.way_out, true) == 0) {
    innermost = &guard;
    work(context);
    has_returned = true;
  }
  innermost = outer;
  guards_in_use--;
  return has_returned;
}
