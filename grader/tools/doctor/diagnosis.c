#include "grader/tools/doctor/diagnosis.h"

#include <errno.h>
#include <gnu/libc-version.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/clean_text.h"
#include "common/base/memory.h"
#include "grader/os/files.h"
#include "grader/render/terminal/style.h"
#include "grader/result/remedies.h"

void diagnosis_add(Diagnosis *diagnosis, Health health, const char *topic, const char *remedy,
                   const char *format, ...) {
  enum { REMEDY_MARGIN = 17 };
  const Palette *palette = palette_for(stdout);
  const char *words[] = {"ok", "note", "FAIL"},
             *colours[] = {palette->good, palette->bold, palette->bad};
  text_append(&diagnosis->text, "%s%-5s%s %-10s ", colours[health], words[health], palette->reset,
              topic);
  Text fact = {0};
  va_list arguments;
  va_start(arguments, format);
  text_append_list(&fact, format, arguments);
  va_end(arguments);
  source_append_clean(&diagnosis->text, text_string(&fact));
  text_free(&fact);
  text_append(&diagnosis->text, "\n");
  if (remedy) append_wrapped(&diagnosis->text, REMEDY_MARGIN, remedy);
  diagnosis->bad_count += health == HEALTH_BAD;
}

static const char INSTALL_DRIVER[] =
    "Install your distribution's NVIDIA driver (Ubuntu: `sudo ubuntu-drivers install`; Debian: "
    "`sudo apt install nvidia-driver`) and reboot.";
static const char REMOVE_OPEN_DRIVER[] =
    "Put `blacklist nouveau` and `blacklist nova_core` in /etc/modprobe.d/nvidia.conf, run "
    "`sudo update-initramfs -u`, install NVIDIA's driver and reboot.";
static const char UNDO_RUNFILE[] =
    "A toolkit's runfile may have replaced the driver with one older than the card. Run `sudo "
    "nvidia-uninstall`, install a current driver, and from a runfile take only the toolkit "
    "(`--toolkit`).";
static const char REMOVE_LINUX_DRIVER[] =
    "WSL2 uses the Windows driver. Remove the Linux one with `sudo apt purge 'libnvidia-compute-*' "
    "'nvidia-driver*' 'libcuda1*'`, then run `wsl --shutdown` in Windows.";

static void diagnose_card(Diagnosis *diagnosis, const Survey *survey) {
  if (survey->smi_works)
    diagnosis_add(diagnosis, HEALTH_GOOD, "card", NULL, "%s, compute capability %d.%d",
                  survey->card_name, survey->capability / 10, survey->capability % 10);
  else if (survey->card_count > 0)
    diagnosis_add(diagnosis, HEALTH_GOOD, "card", NULL, "%zu from NVIDIA on the PCI bus",
                  survey->card_count);
  else
    diagnosis_add(
        diagnosis, HEALTH_GOOD, "card", NULL,
        "no NVIDIA card. That is fine: the emulator runs every lab, and only timing is left out");
}

static void diagnose_driver(Diagnosis *diagnosis, const Survey *survey) {
  const char *module = survey->module_version, *library = survey->library_version;
  bool differs = *module && *library && strcmp(module, library) != 0;
  if (survey->is_wsl && *library)
    diagnosis_add(diagnosis, HEALTH_BAD, "driver", REMOVE_LINUX_DRIVER,
                  "a Linux driver (%s) hides the Windows one", library);
  else if (survey->smi_works)
    diagnosis_add(diagnosis, HEALTH_GOOD, "driver", NULL, "%s", survey->driver_version);
  else if (differs || strstr(survey->smi_output, "version mismatch"))
    diagnosis_add(diagnosis, HEALTH_BAD, "driver", remedy_for(TROUBLE_NOT_REBOOTED),
                  "the kernel module is %s, but the library is %s", *module ? module : "old",
                  *library ? library : "newer");
  else if (survey->card_count == 0)
    diagnosis_add(diagnosis, HEALTH_GOOD, "driver", NULL, "none is needed");
  else if (strcmp(survey->card_driver, "nouveau") == 0 || strcasestr(survey->card_driver, "nova"))
    diagnosis_add(diagnosis, HEALTH_BAD, "driver", REMOVE_OPEN_DRIVER,
                  "%s holds the card, and cannot run CUDA", survey->card_driver);
  else if (survey->has_smi)
    diagnosis_add(diagnosis, HEALTH_BAD, "driver",
                  survey->has_runfile_log ? UNDO_RUNFILE : INSTALL_DRIVER,
                  "it does not drive the card: %s", survey->smi_output);
  else if (*module)
    diagnosis_add(diagnosis, HEALTH_NOTE, "driver", NULL,
                  "%s is loaded, but nvidia-smi is not on PATH", module);
  else
    diagnosis_add(diagnosis, HEALTH_NOTE, "driver", INSTALL_DRIVER,
                  "none, so the emulator is used");
}

// The first driver branch that can translate a toolkit's PTX, or 0 where that is not known.
static long matching_driver(const char *toolkit) {
  static const struct {
    const char *toolkit;
    long driver;
  } BRANCHES[] = {{"12.1.", 530}, {"12.2.", 535}, {"12.3.", 545}, {"12.4.", 550},
                  {"12.5.", 555}, {"12.6.", 560}, {"12.8.", 570}, {"12.9.", 575}};
  for (size_t i = 0; i < COUNT_OF(BRANCHES); i++)
    if (starts_with(toolkit, BRANCHES[i].toolkit)) return BRANCHES[i].driver;
  return 0;
}

// Only what is known not to fit. That they do fit is shown by compiling and running.
static void diagnose_fit(Diagnosis *diagnosis, const Survey *survey, const char *toolkit) {
  long driver = strtol(survey->driver_version, NULL, 10),
       gcc = strtol(survey->gcc_version, NULL, 10);
  long least_driver = starts_with(toolkit, "12.") ? 525 : 580;
  char *code = format_string("sm_%d\n", survey->capability);
  char *older_gcc =
      format_string("Run `gpulab setup`; or install g++-%d, and `export NVCC_CCBIN=g++-%d`.",
                    survey->newest_gcc, survey->newest_gcc);
  if (survey->newest_gcc > 0 && gcc > survey->newest_gcc)
    diagnosis_add(diagnosis, HEALTH_NOTE, "versions", older_gcc,
                  "CUDA %s accepts gcc up to %d, not %ld", toolkit, survey->newest_gcc, gcc);
  if (survey->smi_works && !strstr(survey->gpu_codes, code))
    diagnosis_add(diagnosis, HEALTH_BAD, "versions", remedy_for(TROUBLE_UNKNOWN_TARGET),
                  "CUDA %s has no code for this card", toolkit);
  if (survey->smi_works && driver < least_driver)
    diagnosis_add(diagnosis, HEALTH_BAD, "versions", remedy_for(TROUBLE_DRIVER_TOO_OLD),
                  "CUDA %s needs driver %ld, not %ld", toolkit, least_driver, driver);
  else if (survey->smi_works && driver < matching_driver(toolkit))
    diagnosis_add(diagnosis, HEALTH_NOTE, "versions", remedy_for(TROUBLE_PTX_TOO_NEW),
                  "CUDA %s is newer than driver %ld", toolkit, driver);
  free(older_gcc);
  free(code);
}

static void diagnose_paths(Diagnosis *diagnosis, const Survey *survey, const Toolchain *toolchain) {
  char *add_bin =
      format_string("gpulab finds it anyway. To call it yourself:\nexport PATH=\"%s/bin:$PATH\"",
                    toolchain->toolkit_folder);
  char *add_lib = format_string("gpulab links it statically. For programs that do not:\nexport "
                                "LD_LIBRARY_PATH=\"%s:$LD_LIBRARY_PATH\"",
                                survey->cudart_folder);
  if (survey->nvcc_is_on_path)
    diagnosis_add(diagnosis, HEALTH_GOOD, "PATH", NULL, "has nvcc");
  else
    diagnosis_add(diagnosis, HEALTH_NOTE, "PATH", add_bin, "does not have nvcc");
  if (*survey->cudart_folder)
    diagnosis_add(diagnosis, HEALTH_NOTE, "libraries", add_lib,
                  "the loader does not search for libcudart");
  else
    diagnosis_add(diagnosis, HEALTH_GOOD, "libraries", NULL, "nothing to add to the library path");
  free(add_lib);
  free(add_bin);
}

static void diagnose_space(Diagnosis *diagnosis, const Survey *survey) {
  const double least_bytes = 100e6;
  const char *folder = survey->temporary_folder, *remedy = remedy_for(TROUBLE_TEMPORARY_FOLDER);
  bool is_enough = survey->temporary_bytes >= least_bytes;
  if (survey->temporary_bytes < 0)
    diagnosis_add(diagnosis, HEALTH_BAD, "space", remedy, "%s is missing or cannot be written",
                  folder);
  else
    diagnosis_add(diagnosis, is_enough ? HEALTH_GOOD : HEALTH_BAD, "space",
                  is_enough ? NULL : remedy, "%s GB free in %s",
                  format_figure(survey->temporary_bytes / 1e9).text, folder);
}

// Its entries need no look, as each is checked whenever it is used.
void diagnose_cache(Diagnosis *diagnosis, const char *cache) {
  static const char REMEDY[] =
      "Mend that, or `export GPULAB_CACHE=FOLDER` to choose another place.";
  enum { TRIAL_BYTES = 4 << 20 }; // about what one program takes
  char *scratch = make_scratch_folder(cache), *trial = scratch ? path_join(scratch, "trial") : NULL;
  char *zeros = allocate(TRIAL_BYTES, 1);
  if (!trial || !create_file(trial, zeros, TRIAL_BYTES, S_IRWXU))
    diagnosis_add(diagnosis, HEALTH_BAD, "cache", REMEDY, "cannot write to %s: %s", cache,
                  strerror(errno));
  else if (access(trial, X_OK) != 0)
    diagnosis_add(diagnosis, HEALTH_BAD, "cache", REMEDY, "no program may be run from %s", cache);
  else
    diagnosis_add(diagnosis, HEALTH_GOOD, "cache", NULL, "%s", cache);
  if (scratch) remove_tree(scratch);
  free(zeros);
  free(trial);
  free(scratch);
}

void diagnose(Diagnosis *diagnosis, const Survey *survey, const Toolchain *toolchain) {
  diagnose_card(diagnosis, survey);
  diagnosis_add(diagnosis, HEALTH_GOOD, "system", NULL, "%s, glibc %s%s",
                *survey->distribution ? survey->distribution : "Linux", gnu_get_libc_version(),
                survey->is_wsl ? ", under WSL" : "");
  if (*survey->gcc_version)
    diagnosis_add(diagnosis, HEALTH_GOOD, "gcc", NULL, "%s", survey->gcc_version);
  else
    diagnosis_add(diagnosis, HEALTH_BAD, "gcc",
                  "Run `sudo apt install g++`, or `make setup` in the kit.", "there is no g++");
  diagnose_driver(diagnosis, survey);
  if (toolchain->nvcc) {
    diagnosis_add(diagnosis, HEALTH_GOOD, "toolkit", NULL, "CUDA %s, %s", toolchain->nvcc_version,
                  toolchain->nvcc);
    diagnose_fit(diagnosis, survey, toolchain->nvcc_version);
    diagnose_paths(diagnosis, survey, toolchain);
  } else {
    diagnosis_add(diagnosis, HEALTH_BAD, "toolkit", remedy_for(TROUBLE_NVCC_NOT_FOUND),
                  "there is no nvcc of CUDA 12 or later");
  }
  diagnose_space(diagnosis, survey);
  if (survey->drives_display)
    diagnosis_add(diagnosis, HEALTH_NOTE, "watchdog", remedy_for(TROUBLE_WATCHDOG),
                  "the card drives a display");
  else if (survey->smi_works)
    diagnosis_add(diagnosis, HEALTH_GOOD, "watchdog", NULL, "the card drives no display");
}
