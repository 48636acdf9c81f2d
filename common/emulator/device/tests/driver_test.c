// Drives the device with requests, as the cudart shim would and as it never would.
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

#include "common/base/memory.h"
#include "common/diag/finding_json.h"
#include "common/emulator/device/driver.h"
#include "common/emulator/device/queue.h"
#include "common/emulator/device/report.h"

enum { FILE_BYTES = 1 << 30 };

static Driver *driver;
static DeviceReply reply;

static int start(void **state) {
  (void)state;
  static DeviceSetup setup = {
      .device_count = 1, .shared_file_bytes = FILE_BYTES, .memory_limit = 64 << 20};
  Text error = {0};
  assert_true(profile_load(&setup.profiles[0], "common/emulator/card/profiles", "h100", &error));
  void *shared = mmap(NULL, FILE_BYTES, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  assert_ptr_not_equal(shared, MAP_FAILED);
  driver = driver_create(&setup, NULL, shared);
  return 0;
}

static int stop(void **state) {
  (void)state;
  munmap(driver->window, FILE_BYTES);
  driver_destroy(driver);
  return 0;
}

static void succeed(DeviceRequest request) {
  reply = driver_answer(driver, request);
  assert_int_equal(reply.status, STATUS_SUCCESS);
}

static uint64_t new_memory(MemoryKind kind, uint64_t bytes) {
  succeed((DeviceRequest){OP_ALLOCATE, .memory = {.bytes = bytes, .kind = kind}});
  return reply.memory.address;
}

static uint64_t new_handle(RequestKind operation, uint32_t flags) {
  succeed((DeviceRequest){operation, .options.flags = flags});
  return reply.number;
}

static void set(uint64_t stream, uint64_t address, uint64_t pitch, uint64_t width, uint64_t rows) {
  succeed((DeviceRequest){OP_MEMSET, .stream = stream,
                          .copy = {address, pitch, .width = width, .height = rows,
                                   .value = (uint8_t)stream, .is_async = true}});
}

static void copy(uint64_t stream, uint64_t to, uint64_t from, uint64_t bytes) {
  succeed((DeviceRequest){
      OP_COPY, .stream = stream,
      .copy = {to, bytes, from, bytes, bytes, 1, DIRECTION_INFERRED, .is_async = true}});
}

static uint64_t record(uint64_t stream) {
  uint64_t event = new_handle(OP_CREATE_EVENT, 0);
  succeed((DeviceRequest){OP_RECORD_EVENT, .stream = stream, .events.first = event});
  return event;
}

static size_t take_races(void) {
  size_t races = 0;
  for (size_t i = 0; i < driver->findings.count; i++)
    races +=
        driver->findings.items[i].kind == FINDING_RACE && !driver->findings.items[i].is_warning;
  findings_free(&driver->findings);
  return races;
}

static void interleaved_rows_race_only_where_they_meet(void **state) {
  (void)state;
  uint64_t x = new_memory(MEMORY_DEVICE, 1024);
  uint64_t left = new_handle(OP_CREATE_STREAM, 0), right = new_handle(OP_CREATE_STREAM, 0);
  set(left, x, 100, 50, 8);
  set(right, x + 50, 100, 50, 8);
  assert_int_equal(take_races(), 0);
  set(right, x + 749, 1, 1, 1);
  assert_int_equal(take_races(), 1);
}

static void order_passes_through_a_third_stream(void **state) {
  (void)state;
  uint64_t x = new_memory(MEMORY_DEVICE, 4), streams[4];
  for (size_t i = 0; i < COUNT_OF(streams); i++)
    streams[i] = new_handle(OP_CREATE_STREAM, STREAM_NON_BLOCKING);
  set(streams[0], x, 4, 4, 1);
  for (int i = 1; i <= 2; i++)
    succeed((DeviceRequest){OP_WAIT_EVENT, .stream = streams[i],
                            .events.first = record(streams[i - 1])});
  set(streams[2], x, 4, 4, 1);
  assert_int_equal(take_races(), 0);
  succeed((DeviceRequest){OP_SYNC_STREAM, .stream = 0}); // which does not wait for these streams
  set(streams[3], x, 4, 4, 1);
  assert_int_equal(take_races(), 1);
}

static void many_streams_and_much_work_raise_no_false_alarm(void **state) {
  (void)state;
  uint64_t x = new_memory(MEMORY_DEVICE, 4), event = record(0);
  for (int i = 0; i < 2 * MAX_WORK_IN_FLIGHT; i++) {
    uint64_t stream = new_handle(OP_CREATE_STREAM, STREAM_NON_BLOCKING);
    succeed((DeviceRequest){OP_WAIT_EVENT, .stream = stream, .events.first = event});
    set(stream, x, 4, 4, 1);
    event = record(stream);
    succeed((DeviceRequest){OP_DESTROY_STREAM, .stream = stream});
  }
  assert_int_equal(take_races(), 0);
}

static double seconds_between(uint64_t first, uint64_t second) {
  succeed((DeviceRequest){OP_SYNC_EVENT, .events.first = second});
  succeed((DeviceRequest){OP_ELAPSED_TIME, .events = {first, second}});
  return reply.seconds;
}

static void opposite_copies_overlap_but_like_ones_queue(void **state) {
  (void)state;
  const uint64_t bytes = 1 << 20;
  uint64_t device = new_memory(MEMORY_DEVICE, 2 * bytes),
           host = new_memory(MEMORY_PINNED, 2 * bytes);
  uint64_t first = new_handle(OP_CREATE_STREAM, 0), second = new_handle(OP_CREATE_STREAM, 0);
  double upload = 8e-6 + (double)bytes / 39.3e9;

  uint64_t begin = record(0);
  copy(first, device, host, bytes);
  copy(second, host + bytes, device + bytes, bytes);
  assert_float_equal(seconds_between(begin, record(0)), upload, 1e-9);

  begin = record(0);
  copy(first, device, host, bytes);
  copy(second, device + bytes, host + bytes, bytes);
  assert_float_equal(seconds_between(begin, record(0)), (2 * upload), 1e-9);
}

// The state of the page at `address` once the program has made the waiting changes.
static PageState page_after_changes(uint64_t address, PageState before) {
  succeed((DeviceRequest){.operation = OP_READ_PAGES});
  const PageChange *changes = (const PageChange *)driver->window;
  for (size_t i = 0; i < reply.number; i++)
    if (address - changes[i].address < changes[i].bytes) before = changes[i].state;
  return before;
}

static void a_page_is_as_closed_as_its_strictest_range(void **state) {
  (void)state;
  uint64_t device = new_memory(MEMORY_DEVICE, 64), host = new_memory(MEMORY_PINNED, 64);
  uint64_t writer = new_handle(OP_CREATE_STREAM, 0), reader = new_handle(OP_CREATE_STREAM, 0);
  copy(writer, host, device, 8);
  copy(reader, device + 8, host + 8, 8);
  assert_int_equal(page_after_changes(host, PAGES_OPEN), PAGES_CLOSED);
  succeed((DeviceRequest){OP_SYNC_STREAM, .stream = writer});
  assert_int_equal(page_after_changes(host, PAGES_CLOSED), PAGES_READ_ONLY);
  succeed((DeviceRequest){OP_SYNC_STREAM, .stream = reader});
  assert_int_equal(page_after_changes(host, PAGES_READ_ONLY), PAGES_OPEN);
}

static void the_memory_limit_holds_and_frees_count(void **state) {
  (void)state;
  uint64_t most = new_memory(MEMORY_DEVICE, 60 << 20);
  DeviceRequest more = {OP_ALLOCATE, .memory = {.bytes = 8 << 20, .kind = MEMORY_PINNED}};
  assert_int_equal(driver_answer(driver, more).status, STATUS_OUT_OF_MEMORY);
  succeed((DeviceRequest){OP_FREE, .memory = {most, .kind = MEMORY_DEVICE}});
  succeed(more);
  assert_int_equal(driver->findings.count, 0);
}

// Returns with the callback running, and no longer counted on to return soon.
static void hold_back(uint64_t stream) {
  succeed((DeviceRequest){OP_ADD_CALLBACK, .stream = stream, .callback.function = 1});
  succeed((DeviceRequest){.operation = OP_NEXT_CALLBACK});
  assert_int_equal(reply.callback.function, 1);
  usleep(30000);
}

static void a_full_queue_makes_the_host_wait(void **state) {
  (void)state;
  const uint64_t bytes = WINDOW_BYTES, pageable = 1 << 20;
  uint64_t x = new_memory(MEMORY_DEVICE, bytes), accepted = 0;
  DeviceRequest upload = {OP_COPY, .copy = {x, bytes, pageable, bytes, bytes, 1, HOST_TO_DEVICE,
                                            .is_async = true, .is_staged = true}};
  hold_back(0);
  while (accepted < 1000 && driver_answer(driver, upload).status == STATUS_SUCCESS) accepted++;
  assert_int_equal(accepted, MAX_QUEUED_BYTES / bytes);
  assert_int_equal(driver->usage.copies[ROUTE_PAGEABLE_TO_DEVICE], 0);
  succeed((DeviceRequest){.operation = OP_NEXT_CALLBACK});
  assert_int_equal(driver->usage.copies[ROUTE_PAGEABLE_TO_DEVICE], accepted);
  succeed(upload);
}

static void a_wait_ignores_what_other_threads_add_later(void **state) {
  (void)state;
  uint64_t stream = new_handle(OP_CREATE_STREAM, 0);
  hold_back(stream);
  DeviceRequest wait = {.operation = OP_SYNC_DEVICE};
  reply = driver_answer(driver, wait);
  assert_int_equal(reply.status, STATUS_TRY_AGAIN);
  wait.last_command = reply.last_command;
  succeed((DeviceRequest){OP_ADD_CALLBACK, .stream = stream, .callback.function = 2});
  record(stream);
  succeed((DeviceRequest){OP_DESTROY_STREAM, .stream = stream});
  assert_int_equal(driver_answer(driver, wait).status, STATUS_TRY_AGAIN);
  succeed((DeviceRequest){.operation = OP_NEXT_CALLBACK});
  assert_int_equal(reply.callback.function, 2);
  succeed(wait);
  assert_true(reply.has_commands);
}

static uint64_t next_random(uint64_t *seed) {
  *seed = *seed * 6364136223846793005u + 1442695040888963407u;
  return *seed >> 33;
}

// Mostly near things that exist, so that requests get past their first check.
static uint64_t plausible(uint64_t *seed, const uint64_t *known, size_t known_count) {
  static const uint64_t edges[] = {0, 1, 2, 3, 4, 5, 64, 4096, 1 << 20, INT64_MAX, UINT64_MAX};
  uint64_t edge = edges[next_random(seed) % COUNT_OF(edges)];
  uint64_t choice = next_random(seed) % 8;
  return choice < 4 ? edge : known[next_random(seed) % known_count] + (choice == 4 ? edge : 0);
}

static void any_request_is_answered_and_can_be_reported(void **state) {
  (void)state;
  uint64_t seed = 1, known[16] = {0}, copies = 0;
  for (int round = 0; round < 100000; round++) {
    DeviceRequest request = {
        .operation = (uint32_t)(next_random(&seed) % (OP_COUNT + 1)),
        .device = next_random(&seed) % 16 ? 0 : (int32_t)next_random(&seed) % 40 - 20,
        .stream = next_random(&seed) % 2 ? 0 : plausible(&seed, known, 16),
        .stack = {{(uint32_t)next_random(&seed) % 50}}};
    memset(request.call, (int)next_random(&seed), sizeof request.call);
    uint64_t words[sizeof request.copy / sizeof(uint64_t)];
    for (size_t i = 0; i < COUNT_OF(words); i++)
      words[i] = plausible(&seed, known, COUNT_OF(known));
    memcpy(&request.copy, words, sizeof words);
    if (request.operation == OP_RESET_DEVICE && round % 64) continue;
    reply = driver_answer(driver, request);
    bool makes = request.operation == OP_ALLOCATE || request.operation == OP_CREATE_STREAM ||
                 request.operation == OP_CREATE_EVENT;
    if (makes && reply.number) known[next_random(&seed) % COUNT_OF(known)] = reply.number;
    copies += request.operation == OP_COPY && reply.status == STATUS_SUCCESS;
  }
  assert_true(copies > 0);
  json_t *report = driver_report(driver, true);
  Findings findings = {0};
  assert_true(findings_from_json(json_object_get(report, "findings"), &findings));
  assert_true(findings.count > 0);
  findings_free(&findings);
  json_decref(report);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, stop)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(interleaved_rows_race_only_where_they_meet),
      TEST(order_passes_through_a_third_stream),
      TEST(many_streams_and_much_work_raise_no_false_alarm),
      TEST(opposite_copies_overlap_but_like_ones_queue),
      TEST(a_page_is_as_closed_as_its_strictest_range),
      TEST(the_memory_limit_holds_and_frees_count),
      TEST(a_full_queue_makes_the_host_wait),
      TEST(a_wait_ignores_what_other_threads_add_later),
      TEST(any_request_is_answered_and_can_be_reported),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
