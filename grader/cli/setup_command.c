// gpulab setup
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/exit_status.h"
#include "grader/cli/command.h"
#include "grader/os/files.h"

static int setup(const Paths *paths, int argc, char **argv) {
  const char *version;
  if (!parse_only_value(argc, argv, "cuda", &version)) return EXIT_USAGE;
  if (optind < argc) return usage_error("setup takes no arguments");
  if (version) setenv("GPULAB_CUDA", version, true);
  char *script = path_join(paths->kit, "grader/setup/setup.sh");
  if (is_file(script)) execl("/bin/sh", "sh", script, "toolkit", (char *)NULL);
  int status = fault_error("cannot run %s: %s", script, strerror(errno));
  free(script);
  return status;
}

const Command SETUP_COMMAND = {
    "setup", "get an nvcc that fits this machine",
    "usage: gpulab setup [--cuda VERSION]\n\n"
    "Keeps the nvcc that is there if it compiles, and suits the card and its driver. Otherwise it\n"
    "downloads one that does into the kit's .toolkit/, after saying how large it is. It never\n"
    "touches the driver. A kit that root installed needs `sudo gpulab setup`.\n\n"
    "  --cuda VERSION  take this one, as for compute nodes with an older driver: 12.4 or later\n\n"
    "Examples:\n"
    "  gpulab setup\n"
    "  gpulab setup --cuda 12.9\n",
    setup};
