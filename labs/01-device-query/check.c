// Checks the device report against the probe's own query, on several emulated machines too.
#include <math.h>
#include <string.h>

#include "common/check/check.h"
#include "common/probe/probe.h"
#include "device_query.h"

enum { MAX_DEVICES = 16 };

typedef struct {
  int count;
  DeviceFacts devices[MAX_DEVICES];
} Machine;

#define WITH_CAPABILITY(major, minor)                                                              \
  " rtx4060+ComputeCapabilityMajor=" #major "+ComputeCapabilityMinor=" #minor

// With the real ones, these take in every row of the handout's table of cores.
static const char GENERATIONS[] = "a100 t4 rtx3060" WITH_CAPABILITY(1, 3) WITH_CAPABILITY(2, 0)
    WITH_CAPABILITY(2, 1) WITH_CAPABILITY(3, 5) WITH_CAPABILITY(5, 0) WITH_CAPABILITY(6, 0)
        WITH_CAPABILITY(6, 1) WITH_CAPABILITY(7, 0) WITH_CAPABILITY(10, 0) WITH_CAPABILITY(12, 0);

static const struct {
  const char *profiles, *description;
} MACHINES[] = {{"h100", "an emulated machine with one device"},
                {"9600gso,rtx4060,h200", "an emulated machine with three devices"},
                {"", "an emulated machine with no device"},
                {GENERATIONS, "an emulated machine with a device of each generation"}};

static bool query_machine(Trial *trial, Machine *machine) {
  if (!case_begin(trial, "the grader's own query")) return false;
  Buffer *facts = case_buffer(trial, "facts", OUTPUT, UINT8, sizeof machine->devices, ON_HOST);
  if (!CALL_PROBE(trial, "query_devices", buffer_argument(facts), integer_argument(MAX_DEVICES)))
    return false;
  machine->count = (int)case_result(trial);
  memcpy(machine->devices, facts->after, sizeof machine->devices);
  return true;
}

static void on_each_machine(Trial *trial, void (*check)(Trial *trial, const Machine *machine,
                                                        const char *where)) {
  size_t count = trial_is_emulated(trial) ? LENGTH_OF(MACHINES) : 1;
  for (size_t i = 0; i < count; i++) {
    bool is_emulated = trial_use_devices(trial, MACHINES[i].profiles);
    Machine machine;
    if (query_machine(trial, &machine))
      check(trial, &machine, is_emulated ? MACHINES[i].description : "this machine");
  }
}

static void check_count(Trial *trial, const Machine *machine, const char *where) {
  if (!case_begin(trial, "%s", where)) return;
  if (case_call(trial, STUDENT, "count_devices", NULL, 0) && case_result(trial) != machine->count)
    case_fail(trial, "count_devices returned %.0f, not %d.", case_result(trial), machine->count);
}

// The handout's table.
static int cores_per_multiprocessor(int major, int minor) {
  if (major == 1) return 8;
  if (major == 2) return minor == 0 ? 32 : 48;
  if (major == 3) return 192;
  return major == 7 || ((major == 6 || major == 8) && minor == 0) ? 64 : 128;
}

typedef struct {
  const char *name;
  double got, unwritten, wanted;
} Field;

static void compare_field(Trial *trial, Field field, double slack) {
  if (fabs(field.got - field.wanted) <= slack * field.wanted) return;
  case_fail(trial, "The report is wrong.");
  if (field.got == field.unwritten)
    case_advise(trial, "  %s: expected %.12g, never written", field.name, field.wanted);
  else
    case_advise(trial, "  %s: expected %.12g, got %.12g", field.name, field.wanted, field.got);
}

static void compare_report(Trial *trial, const Buffer *report, const DeviceFacts *facts) {
  const DeviceReport *got = report->after, *blank = report->before;
#define FIELD(name, wanted) ((Field){#name, (double)got->name, (double)blank->name, wanted})
#define QUERIED(name) FIELD(name, (double)facts->name)
  const Field fields[] = {QUERIED(major),
                          QUERIED(minor),
                          QUERIED(global_memory_bytes),
                          QUERIED(multiprocessors),
                          QUERIED(shared_bytes_per_block),
                          QUERIED(registers_per_block),
                          QUERIED(constant_bytes),
                          QUERIED(l2_bytes),
                          QUERIED(warp_size),
                          QUERIED(max_threads_per_block),
                          QUERIED(max_block[0]),
                          QUERIED(max_block[1]),
                          QUERIED(max_block[2]),
                          QUERIED(max_grid[0]),
                          QUERIED(max_grid[1]),
                          QUERIED(max_grid[2]),
                          QUERIED(clock_khz),
                          QUERIED(memory_clock_khz),
                          QUERIED(memory_bus_bits),
                          QUERIED(has_watchdog),
                          QUERIED(compute_mode)};
  if (strncmp(got->name, facts->name, sizeof got->name) != 0) {
    case_fail(trial, "The name should be \"%s\".", facts->name);
    return; // most likely nothing is filled in yet
  }
  for (size_t i = 0; i < LENGTH_OF(fields); i++) compare_field(trial, fields[i], 0);
  const double slack = 1e-5; // working in float is fine
  double cores = facts->multiprocessors * cores_per_multiprocessor(facts->major, facts->minor);
  compare_field(trial, FIELD(cores, cores), 0);
  if (got->cores != cores)
    case_advise(trial, "    Look up compute capability %d.%d in the handout's table.", facts->major,
                facts->minor);
  compare_field(trial,
                FIELD(peak_gb_per_s, 2e-6 * facts->memory_clock_khz * facts->memory_bus_bits / 8),
                slack);
  compare_field(trial, FIELD(peak_gflops, 2e-6 * cores * facts->clock_khz), slack);
}

static void check_device(Trial *trial, const Machine *machine, const char *where, int device) {
  if (!case_begin(trial, "device %d of %s", device, where)) return;
  Buffer *report = case_buffer(trial, "report", OUTPUT, UINT8, sizeof(DeviceReport), ON_HOST);
  if (!CALL(trial, "describe_device", integer_argument(device), buffer_argument(report))) return;
  bool exists = device >= 0 && device < machine->count;
  if ((case_result(trial) != 0) != exists)
    case_fail(trial, "describe_device should return %d here.", exists);
  else if (exists && device < MAX_DEVICES)
    compare_report(trial, report, &machine->devices[device]);
}

static void check_reports(Trial *trial, const Machine *machine, const char *where) {
  for (int device = 0; device <= machine->count; device++)
    check_device(trial, machine, where, device);
  check_device(trial, machine, where, -1);
}

static void check_count_devices(Trial *trial) { on_each_machine(trial, check_count); }
static void check_describe_device(Trial *trial) { on_each_machine(trial, check_reports); }

const LabCheck LAB_CHECK = {.tasks = {{"count_devices", check_count_devices, NULL},
                                      {"describe_device", check_describe_device, NULL}}};
