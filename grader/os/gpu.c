#include "grader/os/gpu.h"

#include <dlfcn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/io.h"

// The little we need of cuda.h, so that the grader builds without a toolkit.
enum { ATTRIBUTE_MAJOR = 75, ATTRIBUTE_MINOR = 76 };

typedef struct {
  int (*init)(unsigned flags);
  int (*get_count)(int *count);
  int (*get_device)(int *device, int ordinal);
  int (*get_name)(char *name, int capacity, int device);
  int (*get_attribute)(int *value, int attribute, int device);
  int (*get_error_name)(int error, const char **name);
} DriverApi;

static bool load_driver(DriverApi *driver) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library) return false;
  driver->init = dlsym(library, "cuInit");
  driver->get_count = dlsym(library, "cuDeviceGetCount");
  driver->get_device = dlsym(library, "cuDeviceGet");
  driver->get_name = dlsym(library, "cuDeviceGetName");
  driver->get_attribute = dlsym(library, "cuDeviceGetAttribute");
  driver->get_error_name = dlsym(library, "cuGetErrorName");
  return driver->init && driver->get_count && driver->get_device && driver->get_name &&
         driver->get_attribute && driver->get_error_name;
}

static Gpu ask_driver(void) {
  DriverApi driver;
  if (!load_driver(&driver)) return (Gpu){.why_not = "no NVIDIA driver is installed"};
  Gpu gpu = {0};
  int device = 0, major = 0, minor = 0;
  int error = driver.init(0);
  if (!error) error = driver.get_count(&gpu.count);
  if (!error) error = driver.get_device(&device, 0);
  if (!error) error = driver.get_name(gpu.name, sizeof gpu.name, device);
  if (!error) error = driver.get_attribute(&major, ATTRIBUTE_MAJOR, device);
  if (!error) error = driver.get_attribute(&minor, ATTRIBUTE_MINOR, device);
  gpu.found = !error;
  gpu.capability = 10 * major + minor;
  if (error) {
    const char *name = NULL;
    driver.get_error_name(error, &name);
    snprintf(gpu.why_not, sizeof gpu.why_not, "the NVIDIA driver answers %s (%d)",
             name ? name : "an unknown error", error);
  }
  return gpu;
}

Gpu gpu_find(void) {
  enum { MAX_SECONDS = 60 };
  const Gpu unanswered = {.why_not = "the NVIDIA driver does not answer"};
  int channel[2];
  if (pipe(channel) != 0) return unanswered;
  Gpu gpu;
  pid_t pid = fork();
  if (pid == 0) {
    alarm(MAX_SECONDS);
    gpu = ask_driver();
    _exit(!write_exactly(channel[1], &gpu, sizeof gpu));
  }
  close(channel[1]);
  if (!read_exactly(channel[0], &gpu, sizeof gpu)) gpu = unanswered;
  close(channel[0]);
  if (pid > 0) waitpid(pid, NULL, 0);
  return gpu;
}
