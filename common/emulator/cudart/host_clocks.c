// Notices a host timer that does not measure what it is meant to. These definitions take the place
// of the libraries' clocks; they are weak, so that a program may have its own.
#include <dlfcn.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <time.h>

#include "common/emulator/cudart/shim.h"

#define CLOCK_FUNCTION __attribute__((weak, noinline))

// A thread's timer is suspect once it has read a clock, then started work, and not waited for it.
static _Thread_local bool has_read_clock, started_work_since;
// Or if the program's first call, and a launch, have both come since.
static _Thread_local bool started_device_since, launched_since;
static atomic_bool device_is_busy, device_has_started;

void shim_note_request(const DeviceRequest *request, bool is_busy) {
  bool launches = request->operation == OP_LAUNCH;
  device_is_busy = is_busy;
  started_work_since = is_busy && (started_work_since ||
                                   ((launches || request->operation == OP_COPY) && has_read_clock));
  launched_since |= launches;
  if (request->call[0] && !atomic_exchange(&device_has_started, true))
    started_device_since = has_read_clock;
}

static void report(ClockSuspicion suspicion) {
  DeviceRequest request = shim_request(OP_CLOCK_READ, "");
  request.suspicion = suspicion;
  shim_send(&request, NULL);
}

static int read_clock(clockid_t clock, struct timespec *now, const void *caller) {
  typedef int ClockFunction(clockid_t, struct timespec *);
  static ClockFunction *_Atomic library_clock;
  if (!library_clock) library_clock = (ClockFunction *)dlsym(RTLD_NEXT, "clock_gettime");
  int result = library_clock(clock, now);
  if (!shim_code_offset(caller)) return result; // a library's own business

  if (started_work_since && device_is_busy)
    report(CLOCK_BEFORE_WAIT);
  else if (started_device_since && launched_since)
    report(CLOCK_INCLUDES_START_UP);
  started_work_since = started_device_since = launched_since = false;
  has_read_clock = true;
  return result;
}

static int64_t read_nanoseconds(clockid_t clock, const void *caller) {
  struct timespec now;
  read_clock(clock, &now, caller);
  return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
CLOCK_FUNCTION int clock_gettime(clockid_t clock, struct timespec *now) {
  return read_clock(clock, now, __builtin_return_address(0));
}

// It has another name in C, as glibc before 2.31 declares `zone` with another type.
CLOCK_FUNCTION int time_of_day(struct timeval *now, void *zone) __asm__("gettimeofday");
int time_of_day(struct timeval *now, void *zone) {
  int64_t microseconds = read_nanoseconds(CLOCK_REALTIME, __builtin_return_address(0)) / 1000;
  *now = (struct timeval){microseconds / 1000000, microseconds % 1000000};
  if (zone) memset(zone, 0, sizeof(struct timezone));
  return 0;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// Whether other threads have used a good part of the processor time since this one last asked.
static bool others_have_run(int64_t process_nanoseconds) {
  enum { LEAST_NANOSECONDS = 100000 };
  static _Thread_local int64_t last_process, last_thread;
  int64_t thread_nanoseconds = read_nanoseconds(CLOCK_THREAD_CPUTIME_ID, NULL);
  int64_t in_all = process_nanoseconds - last_process, own = thread_nanoseconds - last_thread;
  bool is_first = !last_process;
  last_process = process_nanoseconds;
  last_thread = thread_nanoseconds;
  return !is_first && in_all - own > LEAST_NANOSECONDS && in_all - own > in_all / 4;
}

CLOCK_FUNCTION clock_t clock(void) {
  int64_t nanoseconds = read_nanoseconds(CLOCK_PROCESS_CPUTIME_ID, __builtin_return_address(0));
  if (others_have_run(nanoseconds) && !shim_has_threads()) report(CLOCK_ADDS_THREADS);
  return nanoseconds / (1000000000 / CLOCKS_PER_SEC);
}

double omp_get_wtime(void);
CLOCK_FUNCTION double omp_get_wtime(void) {
  return (double)read_nanoseconds(CLOCK_MONOTONIC, __builtin_return_address(0)) * 1e-9;
}

// std::chrono's steady_clock::now and system_clock::now, which is also high_resolution_clock's.
int64_t shim_steady_now(void) __asm__("_ZNSt6chrono3_V212steady_clock3nowEv");
CLOCK_FUNCTION int64_t shim_steady_now(void) {
  return read_nanoseconds(CLOCK_MONOTONIC, __builtin_return_address(0));
}

int64_t shim_system_now(void) __asm__("_ZNSt6chrono3_V212system_clock3nowEv");
CLOCK_FUNCTION int64_t shim_system_now(void) {
  return read_nanoseconds(CLOCK_REALTIME, __builtin_return_address(0));
}
