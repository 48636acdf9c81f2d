// The device process: answers one program's requests, and the grader's, until the grader hangs up.
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/base/exit_status.h"
#include "common/base/io.h"
#include "common/base/memory.h"
#include "common/emulator/device/driver.h"
#include "common/emulator/device/report.h"

// Returns false once the program has gone, or has stopped keeping to the protocol.
static bool serve_program(Driver *driver) {
  DeviceRequest request;
  if (recv(PROGRAM_DESCRIPTOR, &request, sizeof request, MSG_DONTWAIT | MSG_TRUNC) !=
      sizeof request)
    return false;
  DeviceReply reply = driver_answer(driver, request);
  return send(PROGRAM_DESCRIPTOR, &reply, sizeof reply, MSG_DONTWAIT | MSG_NOSIGNAL) ==
         sizeof reply;
}

static bool serve_grader(Driver *driver) {
  char question;
  if (!read_exactly(CONTROL_DESCRIPTOR, &question, 1)) return false;
  json_t *report = driver_report(driver, question == ASK_REPORT_WITH_LEAKS);
  char *text = json_dumps(report, JSON_COMPACT);
  uint64_t length = text ? strlen(text) : 0;
  bool sent = write_exactly(CONTROL_DESCRIPTOR, &length, sizeof length) &&
              write_exactly(CONTROL_DESCRIPTOR, text, length);
  free(text);
  json_decref(report);
  return sent;
}

static void serve(Driver *driver) {
  struct pollfd program_then_grader[] = {{PROGRAM_DESCRIPTOR, .events = POLLIN},
                                         {CONTROL_DESCRIPTOR, .events = POLLIN}};
  while (TEMP_FAILURE_RETRY(poll(program_then_grader, 2, -1)) > 0) {
    if (program_then_grader[0].revents && !serve_program(driver)) {
      close(PROGRAM_DESCRIPTOR);
      program_then_grader[0].fd = -1;
    }
    if (program_then_grader[1].revents && !serve_grader(driver)) return;
  }
}

// Takes less where address space is short, and leaves most of it to device memory and the checks.
static uint8_t *map_shared_file(uint64_t *bytes) {
  struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  if (*bytes > limit.rlim_cur / 4) *bytes = limit.rlim_cur / 4;
  for (; *bytes >= WINDOW_BYTES; *bytes /= 4) {
    uint8_t *file = mmap(NULL, *bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE,
                         SHARED_FILE_DESCRIPTOR, 0);
    if (file != MAP_FAILED) return file;
  }
  return NULL;
}

int main(void) {
  static DeviceSetup setup;
  if (!read_exactly(CONTROL_DESCRIPTOR, &setup, sizeof setup) || setup.device_count > MAX_DEVICES) {
    fputs("gpulab-device is started by gpulab; try `gpulab run FILE.cu`\n", stderr);
    return EXIT_USAGE;
  }
  uint8_t *shared_file = map_shared_file(&setup.shared_file_bytes);
  if (!shared_file) {
    perror("cannot map the memory shared with the program (is `ulimit -v` set?)");
    return EXIT_FAULT;
  }
  prctl(PR_SET_DUMPABLE, 0); // the program runs as the same user, but must not read or trace us
  char *sass = setup.sass_bytes ? allocate(setup.sass_bytes + 1, 1) : NULL;
  char *unoptimized = allocate(setup.unoptimized_bytes + 1, 1);
  bool has_setup = read_exactly(CONTROL_DESCRIPTOR, sass, setup.sass_bytes) &&
                   read_exactly(CONTROL_DESCRIPTOR, unoptimized, setup.unoptimized_bytes);
  Driver *driver = driver_create(&setup, sass, shared_file);
  driver->unoptimized = (UnoptimizedCode){.ptx = unoptimized, .bytes = setup.unoptimized_bytes};
  if (has_setup) serve(driver);
  driver_destroy(driver);
  free(unoptimized);
  free(sass);
  return EXIT_PASSED;
}
