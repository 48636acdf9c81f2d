// The shim's two threads, which stand for a card that works while the host does something else.
// Each is started when it is first needed, so most programs have neither.
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "common/emulator/cudart/shim.h"

enum { SHORTEST_PAUSE_MICROSECONDS = 20, LONGEST_PAUSE_MICROSECONDS = 2000 };

// Its flags are kept under the shim's lock.
typedef struct {
  void (*work)(void); // returns when there is no more
  sem_t has_work;
  bool is_started, is_working;
} BackgroundThread;

_Thread_local bool shim_is_in_callback;

void shim_pause(unsigned *microseconds, bool has_advanced) {
  *microseconds = has_advanced || !*microseconds ? SHORTEST_PAUSE_MICROSECONDS : 2 * *microseconds;
  if (*microseconds > LONGEST_PAUSE_MICROSECONDS) *microseconds = LONGEST_PAUSE_MICROSECONDS;
  usleep(*microseconds);
}

static void advance_queue(void) {
  unsigned pause = LONGEST_PAUSE_MICROSECONDS;
  for (DeviceReply reply = {.has_commands = true}; reply.has_commands;) {
    shim_pause(&pause, reply.has_advanced);
    shim_send(&(DeviceRequest){.operation = OP_ADVANCE_QUEUE}, &reply);
  }
}

static void run_callbacks(void) {
  shim_is_in_callback = true;
  for (;;) {
    DeviceReply reply;
    shim_send(&(DeviceRequest){.operation = OP_NEXT_CALLBACK}, &reply);
    HostCallback callback = reply.callback;
    if (!callback.function) return;
    if (callback.takes_status)
      ((cudaStreamCallback_t)callback.function)(
          (cudaStream_t)callback.stream, (cudaError_t)callback.status, (void *)callback.data);
    else if (callback.status == STATUS_SUCCESS)
      ((cudaHostFn_t)callback.function)((void *)callback.data);
  }
}

static BackgroundThread queue_thread = {.work = advance_queue};
static BackgroundThread callback_thread = {.work = run_callbacks};

static void *serve(void *argument) {
  BackgroundThread *thread = argument;
  while (TEMP_FAILURE_RETRY(sem_wait(&thread->has_work)) == 0) thread->work();
  return NULL;
}

// It takes none of the program's signals, but for its own faults.
static void start(BackgroundThread *thread) {
  sigset_t blocked, earlier;
  sigfillset(&blocked);
  sigdelset(&blocked, SIGSEGV);
  pthread_sigmask(SIG_SETMASK, &blocked, &earlier);
  sem_init(&thread->has_work, 0, 0);
  pthread_t id;
  if ((errno = pthread_create(&id, NULL, serve, thread))) shim_give_up("cannot start a thread");
  pthread_detach(id);
  pthread_sigmask(SIG_SETMASK, &earlier, NULL);
  thread->is_started = true;
}

static void wake(BackgroundThread *thread) {
  if (thread->is_working) return;
  if (!thread->is_started) start(thread);
  thread->is_working = true;
  sem_post(&thread->has_work);
}

void shim_wake_threads(const DeviceRequest *request, const DeviceReply *reply) {
  if (request->operation == OP_ADVANCE_QUEUE) queue_thread.is_working = reply->has_commands;
  if (request->operation == OP_NEXT_CALLBACK)
    callback_thread.is_working = reply->callback.function != 0;
  if (reply->has_commands) wake(&queue_thread);
  // The call that adds a callback leaves it to the next request, so that the caller gets ahead.
  bool was_just_added = request->operation == OP_ADD_CALLBACK && reply->status == STATUS_SUCCESS;
  if (reply->has_callback && !was_just_added) wake(&callback_thread);
}

bool shim_has_threads(void) { return queue_thread.is_started || callback_thread.is_started; }

bool shim_is_only_thread(void) {
  FILE *status = fopen("/proc/self/status", "re");
  if (!status) return false;
  char line[128], wanted[32];
  snprintf(wanted, sizeof wanted, "Threads:\t%d\n",
           1 + queue_thread.is_started + callback_thread.is_started);
  bool is_found = false;
  while (!is_found && fgets(line, sizeof line, status)) is_found = strcmp(line, wanted) == 0;
  fclose(status);
  return is_found;
}
