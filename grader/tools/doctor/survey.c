#include "grader/tools/doctor/survey.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "common/base/io.h"
#include "common/base/memory.h"
#include "grader/os/files.h"
#include "grader/os/tool.h"

// Every function here that returns a string leaves it to the caller to free.

static char *contents_of(const char *folder, const char *name) {
  enum { MAX_BYTES = 1 << 20 };
  char *path = format_string("%s/%s", folder, name);
  Text text = {0};
  read_file(path, MAX_BYTES, &text);
  free(path);
  return text_release(&text);
}

static StringList matching_paths(const char *root, const char *pattern) {
  char *whole = format_string("%s%s", root, pattern);
  StringList paths = {0};
  glob_t found;
  if (glob(whole, GLOB_BRACE, NULL, &found) == 0)
    for (size_t i = 0; i < found.gl_pathc; i++) list_add(&paths, found.gl_pathv[i]);
  globfree(&found);
  free(whole);
  return paths;
}

static void survey_distribution(Survey *survey, const char *root) {
  char *release = contents_of(root, "etc/os-release"), *kernel = contents_of(root, "proc/version");
  survey->distribution = text_after(release, "PRETTY_NAME=\"", "\"\n");
  survey->is_wsl = strcasestr(kernel, "microsoft") != NULL;
  free(kernel);
  free(release);
}

static void survey_bus(Survey *survey, const char *root) {
  StringList devices = matching_paths(root, "/sys/bus/pci/devices/*");
  char link[256] = "";
  for (size_t i = 0; i < devices.count; i++) {
    char *vendor = contents_of(devices.items[i], "vendor"),
         *kind = contents_of(devices.items[i], "class");
    char *driver = path_join(devices.items[i], "driver");
    // NVIDIA's number, and the class of display controllers: a card also has a sound device.
    if (starts_with(vendor, "0x10de") && starts_with(kind, "0x03") && survey->card_count++ == 0 &&
        readlink(driver, link, sizeof link - 1) < 0)
      link[0] = '\0';
    free(driver);
    free(kind);
    free(vendor);
  }
  survey->card_driver = copy_string(path_name(link));
  list_free(&devices);
}

static void survey_driver_files(Survey *survey, const char *root) {
  char *module = contents_of(root, "sys/module/nvidia/version");
  survey->module_version = text_after(module, "", "\n");
  free(module);
  StringList libraries = matching_paths(
      root, "/usr/{lib,lib64,lib/*-linux-gnu,lib/*-linux-gnu/nvidia/current}/libcuda.so.???.*");
  survey->library_version =
      text_after(libraries.count ? libraries.items[libraries.count - 1] : "", "libcuda.so.", "");
  list_free(&libraries);
  StringList logs = matching_paths(root, "/var/log/nvidia-installer.log");
  survey->has_runfile_log = logs.count > 0;
  list_free(&logs);
}

static void survey_card(Survey *survey) {
  char *smi = find_program("nvidia-smi");
  Text output = {0};
  const char *query[] = {smi, "--query-gpu=compute_cap,driver_version,display_active,name",
                         "--format=csv,noheader", NULL};
  survey->has_smi = smi != NULL;
  survey->smi_works = smi && run_for_output(query, &output);
  survey->smi_output = text_after(survey->smi_works ? "" : text_string(&output), "", "\n");
  char *line = text_after(survey->smi_works ? text_string(&output) : "", "", "\n"), *rest = line;
  const char *fields[4];
  for (size_t i = 0; i < COUNT_OF(fields); i++) {
    const char *field = rest ? strsep(&rest, ",") : "";
    fields[i] = field + strspn(field, " ");
  }
  survey->capability = (int)(strtod(fields[0], NULL) * 10 + 0.5);
  survey->driver_version = copy_string(fields[1]);
  survey->drives_display = strcmp(fields[2], "Enabled") == 0;
  survey->card_name = copy_string(fields[3]);
  free(line);
  text_free(&output);
  free(smi);
}

static bool loader_searches(const char *root, const char *folder) {
  const char *library_path = getenv("LD_LIBRARY_PATH");
  bool searches = library_path && strstr(library_path, folder);
  StringList settings = matching_paths(root, "/etc/ld.so.conf.d/*.conf");
  for (size_t i = 0; i < settings.count; i++) {
    char *text = contents_of("", settings.items[i]);
    searches |= strstr(text, "cuda") != NULL;
    free(text);
  }
  list_free(&settings);
  return searches;
}

static void survey_toolkit(Survey *survey, const char *root, const Toolchain *toolchain) {
  Text codes = {0};
  StringList libraries = {0};
  if (toolchain->nvcc) {
    run_for_output((const char *[]){toolchain->nvcc, "--list-gpu-code", NULL}, &codes);
    char *settings = contents_of(toolchain->toolkit_folder, "include/crt/host_config.h");
    char *limit = text_after(settings, "#if __GNUC__ > ", " \n");
    survey->newest_gcc = (int)strtol(limit, NULL, 10);
    char *on_path = find_program("nvcc");
    survey->nvcc_is_on_path = on_path != NULL;
    libraries = matching_paths(toolchain->toolkit_folder, "/{lib64,lib}/libcudart.so.*");
    free(on_path);
    free(limit);
    free(settings);
  }
  survey->gpu_codes = text_release(&codes);
  survey->cudart_folder = libraries.count > 0 ? path_folder(libraries.items[0]) : copy_string("");
  if (loader_searches(root, survey->cudart_folder)) survey->cudart_folder[0] = '\0';
  list_free(&libraries);
}

static void survey_temporary_folder(Survey *survey) {
  const char *chosen = getenv("TMPDIR");
  survey->temporary_folder = copy_string(chosen && *chosen ? chosen : "/tmp");
  struct statvfs space;
  bool is_usable =
      access(survey->temporary_folder, W_OK) == 0 && statvfs(survey->temporary_folder, &space) == 0;
  survey->temporary_bytes = is_usable ? (double)space.f_bavail * (double)space.f_frsize : -1;
}

// nvcc takes a g++ from its own folder before one from PATH.
static void survey_host_compiler(Survey *survey, const Toolchain *toolchain) {
  const char *chosen = getenv("NVCC_CCBIN");
  char *beside = toolchain->nvcc ? path_join(toolchain->toolkit_folder, "bin/g++") : NULL;
  const char *compiler = chosen && !is_folder(chosen) ? chosen
                         : beside && is_file(beside)  ? beside
                                                      : "g++";
  Text version = {0};
  bool has_gcc = run_for_output((const char *[]){compiler, "-dumpfullversion", NULL}, &version);
  survey->gcc_version = text_after(has_gcc ? text_string(&version) : "", "", "\n");
  text_free(&version);
  free(beside);
}

Survey survey_system(const char *root, const Toolchain *toolchain) {
  Survey survey = {0};
  survey_distribution(&survey, root);
  survey_host_compiler(&survey, toolchain);
  survey_bus(&survey, root);
  survey_driver_files(&survey, root);
  survey_card(&survey);
  survey_toolkit(&survey, root, toolchain);
  survey_temporary_folder(&survey);
  return survey;
}

void survey_free(Survey *survey) {
  char *strings[] = {survey->distribution,   survey->gcc_version,     survey->card_driver,
                     survey->module_version, survey->library_version, survey->smi_output,
                     survey->card_name,      survey->driver_version,  survey->gpu_codes,
                     survey->cudart_folder,  survey->temporary_folder};
  for (size_t i = 0; i < COUNT_OF(strings); i++) free(strings[i]);
}
