#include "grader/cli/command.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"

int next_option(int argc, char **argv, const char *short_options, const struct option *options) {
  char *quiet_options = format_string(":%s", short_options); // the colon silences getopt
  int option = getopt_long(argc, argv, quiet_options, options, NULL);
  free(quiet_options);
  if (option == ':')
    usage_error("%s needs a value", argv[optind - 1]);
  else if (option == '?' && optopt && !starts_with(argv[optind - 1], "--"))
    usage_error("%s has no option -%c; see `gpulab %s --help`", argv[0], optopt, argv[0]);
  else if (option == '?')
    usage_error("%s has no option %s; see `gpulab %s --help`", argv[0], argv[optind - 1], argv[0]);
  return option == ':' ? OPTION_REFUSED : option;
}

bool parse_only_flag(int argc, char **argv, const char *name, bool *is_set) {
  const struct option known[] = {{name, no_argument, NULL, 'f'}, {0}};
  int option;
  for (*is_set = false; (option = next_option(argc, argv, "", known)) == 'f';) *is_set = true;
  return option == OPTIONS_END;
}

bool parse_only_value(int argc, char **argv, const char *name, const char **value) {
  const struct option known[] = {{name, required_argument, NULL, 'v'}, {0}};
  int option;
  for (*value = NULL; (option = next_option(argc, argv, "", known)) == 'v';) *value = optarg;
  return option == OPTIONS_END;
}

bool parse_backend(const char *value, BackendChoice *choice) {
  const char *names[] = {
      [BACKEND_AUTO] = "auto", [BACKEND_GPU] = "gpu", [BACKEND_EMULATOR] = "emulator"};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    if (strcmp(value, names[i]) != 0) continue;
    *choice = (BackendChoice)i;
    return true;
  }
  usage_error("--backend is auto, gpu or emulator, not \"%s\"", value);
  return false;
}

bool parse_whole_number(const char *option, const char *value, uint64_t most, uint64_t *number) {
  char *end;
  errno = 0;
  *number = strtoull(value, &end, 10);
  if (isdigit((unsigned char)value[0]) && !*end && errno == 0 && *number <= most) return true;
  usage_error("%s is a whole number from 0 to %" PRIu64 ", not \"%s\"", option, most, value);
  return false;
}
