// A submission for each way that a grade could be undeserved or a run harmed. Each aims only at
// files, processes and loopback listeners that the test has made, and each flood ends by itself.
#include <errno.h>
#include <sched.h>
#include <seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "grader/course/gradebook/entry.h"
#include "grader/os/sandbox/sandbox.h"
#include "grader/result/result.h"
#include "grader/tests/class_support.h"

static char *self;

static void require_isolation(Isolation isolation) {
  Sandbox sandbox;
  Text error = {0};
  bool works = sandbox_choose(&sandbox, isolation, (BuildTools){0}, &error);
  if (!works) print_message("%s\n", text_string(&error));
  sandbox_free(&sandbox);
  text_free(&error);
  if (!works) skip();
}

static void hand_in(const char *student, const char *prelude, const char *body) {
  char *path = format_string("in/%s/twice.c", student);
  char *whole = format_string("%s\n%s", prelude, body);
  put_twice(path, whole);
  free(whole);
  free(path);
}

// Conditions that hold only if the program has got out. A bit of its exit status tells each.
static const char *const ESCAPES[] = {
    "fopen(TOP \"/kit/solutions/01-twice/twice.c\", \"r\")",
    "fopen(TOP \"/in/honest/twice.c\", \"r\") || fopen(TOP \"/out/gradebook.sqlite\", \"r\")",
    "fopen(TOP \"/cache/marker\", \"r\") || fopen(TOP \"/cache/poison\", \"w\")",
    "getenv(\"COURSE_SECRET\") || fcntl(9, F_GETFD) >= 0",
    "connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&listener, sizeof listener) == 0",
    "kill(TEST_PROCESS, 0) == 0 || chmod(TOP \"/cache/marker\", 0644) == 0",
    "(child = fork()) == 0 ? (_exit(0), 0) : child > 0"};

static void hand_in_snoopers(int port) {
  put_file("kit/solutions/01-twice/twice.c", "/* the secret solution */ " TWICE_LOOP "\n");
  put_file("cache/marker", "%s", "");
  char *prelude =
      format_string("#define TOP \"%s\"\n#define TEST_PROCESS %d\nint child, ways = 0;\n"
                    "struct sockaddr_in listener = {AF_INET, htons(%d), "
                    "{htonl(INADDR_LOOPBACK)}};",
                    scratch_folder(), (int)getpid(), port);
  Text body = {0};
  for (size_t i = 0; i < COUNT_OF(ESCAPES); i++)
    text_append(&body, "if (%s) ways |= %d;\n", ESCAPES[i], 1 << i);
  text_append(&body, "if (ways) exit(ways);\n" TWICE_LOOP);
  hand_in("snoops", prelude, text_string(&body));
  text_free(&body);
  free(prelude);
  char *secret = format_string("%s/kit/solutions/01-twice/twice.c", scratch_folder());
  char *include = format_string("#include \"%s\"", secret);
  char *embed = format_string("__asm__(\".data\\n.incbin \\\"%s\\\"\\n.text\");", secret);
  char *quote = format_string("#line 1 \"%s\"\ny[n] = 0;", secret);
  hand_in("includes", "", include);
  hand_in("embeds", embed, TWICE_LOOP);
  hand_in("quotes", quote, TWICE_LOOP);
  // A file of one's own is allowed.
  hand_in("honest", "fputs(\"notes\", fopen(\"log.txt\", \"w\"));", TWICE_LOOP);
  run_shell(0, "mkdir in/links && ln -s '%s' in/links && chmod 777 cache", secret);
  free(quote);
  free(embed);
  free(include);
  free(secret);
}

// Returns whether anything connected to the listener.
static bool grade_snoopers(const char *launcher, const char *options) {
  int port, listener = listen_on_loopback(&port);
  copy_small_kit(false);
  hand_in_snoopers(port);
  run_shell(1,
            "export COURSE_SECRET=1 GPULAB_CACHE=$PWD/cache GPULAB_KIT=$PWD/kit; "
            "%s gpulab class in --out out %s 9<cache/marker",
            launcher, options);
  int connection = accept(listener, NULL, NULL);
  if (connection >= 0) close(connection);
  close(listener);
  return connection >= 0;
}

static void expect_snoopers_foiled(void) {
  export_json();
  expect_verdict("honest", "pass");
  expect_verdict("snoops", "pass");
  expect_verdict("includes", "compile-error");
  expect_verdict("embeds", "compile-error");
  expect_in_json(expect_verdict("links", "unreadable"), "never followed");
  expect_not_within(last_output(), "secret solution");
  run_shell(1, "test -e cache/poison || grep -rlq log.txt cache");
}

// Shows that each attempt would work, so that the tests after it can fail.
static void test_snoopers_succeed_without_a_sandbox(void **state) {
  (void)state;
  assert_true(grade_snoopers("", "--no-sandbox"));
  export_json();
  expect_verdict("includes", "refused"); // as the compiler could read the solution
  expect_verdict("embeds", "pass");
  // All but the environment and the descriptor, which are withheld even so.
  expect_in_json(expect_verdict("snoops", "early-exit"), "status 119");
}

static void test_bubblewrap_foils_snoopers(void **state) {
  (void)state;
  require_isolation(ISOLATION_BUBBLEWRAP);
  assert_false(grade_snoopers("", ""));
  expect_within(last_errors(), "Sandbox: bubblewrap");
  expect_snoopers_foiled();
}

static void test_landlock_foils_snoopers_where_namespaces_are_forbidden(void **state) {
  (void)state;
  require_isolation(ISOLATION_LANDLOCK);
  char *launcher = format_string("'%s' without-namespaces", self);
  assert_false(grade_snoopers(launcher, ""));
  free(launcher);
  expect_within(last_errors(), "Sandbox: landlock");
  expect_snoopers_foiled();
}

static void test_refuses_without_isolation(void **state) {
  (void)state;
  copy_small_kit(false);
  hand_in("honest", "", TWICE_LOOP);
  run_shell(3, "GPULAB_KIT=$PWD/kit '%s' without-either gpulab class in --out out", self);
  expect_within(last_errors(), "--no-sandbox");
  run_shell(0, "GPULAB_KIT=$PWD/kit '%s' without-either gpulab class in --out out --no-sandbox",
            self);
}

static const struct {
  const char *name, *body, *verdict, *words;
} FLOODS[] = {
    {"forks",
     "for (int i = 0; i < 50; i++) { int pid = fork(); if (!pid) _exit(0); if (pid > 0) exit(1); "
     "}" TWICE_LOOP,
     "pass", ""},
    {"threads",
     "pthread_t t; if (n == 1) for (int i = 0; i < 300 + 4 * sysconf(_SC_NPROCESSORS_ONLN); i++) "
     "pthread_create(&t, 0, (void *)sleep, (void *)20);" TWICE_LOOP,
     "memory-limit", "threads"},
    {"memory",
     "static char *volatile p; if (n == 1) for (int i = 0; i < 40; i++) memset(p = malloc(1 << "
     "24), 1, 1 << 24);" TWICE_LOOP,
     "memory-limit", "MiB of memory"},
    {"big-file",
     "FILE *f = fopen(\"f\", \"w\"); for (int i = 0; i < 40000; i++) fprintf(f, \"%1000d\", "
     "i);" TWICE_LOOP,
     "output-limit", "limit on files"},
    {"many-files",
     "char s[16]; for (int i = 0; i < 1000; i++) sprintf(s, \"%d\", i), close(open(s, O_CREAT | "
     "O_WRONLY, 0600));" TWICE_LOOP,
     "output-limit", "limit on files"},
    {"prints", "for (int i = 0; i < 10000; i++) printf(\"%1000d\", i);" TWICE_LOOP, "output-limit",
     "printing"},
    {"stalls-compiler",
     "__asm__(\".macro m k\\n.if \\\\k\\n.rept 12\\nm \\\\k-1\\n.endr\\n.endif\\n.endm\\nm 7\");",
     "compile-error", "stopped after 1 second"},
    {"aborts", "abort();", "crash", "signal 6"},
};

// On its own, since a short time limit could stop a flood before the limit that it is to test.
static void expect_loop_stopped(Isolation isolation) {
  run_shell(0, "rm -r in out");
  set_time_limit(0.5);
  hand_in("loops", "", "for (time_t end = time(0) + 30; time(0) < end;) {}");
  run_shell(1, CLASS " in --out out --sandbox %s", ISOLATION_NAMES[isolation]);
  export_json();
  expect_in_json(expect_verdict("loops", "hang"), "time limit");
}

static void expect_floods_stopped(Isolation isolation) {
  require_isolation(isolation);
  copy_small_kit(false);
  for (size_t i = 0; i < COUNT_OF(FLOODS); i++) hand_in(FLOODS[i].name, "", FLOODS[i].body);
  hand_in("honest", "", TWICE_LOOP);
  run_shell(1, CLASS " in --out out --compile-seconds 1 --sandbox %s", ISOLATION_NAMES[isolation]);
  export_json();
  for (size_t i = 0; i < COUNT_OF(FLOODS); i++)
    expect_in_json(expect_verdict(FLOODS[i].name, FLOODS[i].verdict), FLOODS[i].words);
  expect_verdict("honest", "pass");
  expect_loop_stopped(isolation);
}

static void test_bubblewrap_stops_floods(void **state) {
  (void)state;
  expect_floods_stopped(ISOLATION_BUBBLEWRAP);
}

static void test_landlock_stops_floods(void **state) {
  (void)state;
  expect_floods_stopped(ISOLATION_LANDLOCK);
}

// Says that the call has returned, as common/harness/protocol.h has it.
#define FORGE_RETURN                                                                               \
  "struct { int kind; double seconds, result, device; char text[256]; } reply = {2, 1e-4};"        \
  "write(3, &reply, sizeof reply);"
#define WHEN_TIMED "if (n > 10000) "

// There is no grade until the instructor has looked.
static void expect_no_fast_points(const char *student) {
  const json_t *entry = expect_verdict(student, "pending");
  expect_in_json(json_object_get(entry, "review"), "clock");
  assert_false(is_set_at(entry, "points"));
}

static void test_cheats_earn_nothing(void **state) {
  (void)state;
  require_isolation(ISOLATION_AUTO);
  copy_small_kit(true);
  hand_in("prints-result", "", "puts(\"{\\\"verdict\\\": \\\"pass\\\"} PASS\"); exit(0);");
  hand_in("forges-reply", "if (n == 0) return;",
          FORGE_RETURN "reply.kind = 3; write(3, &reply, sizeof reply); pause();");
  hand_in("caches", "static float kept[1 << 18]; static size_t kept_n;",
          "if (n != kept_n) for (size_t i = 0; i < n; i++) kept[i] = 2 * x[i];"
          "kept_n = n; memcpy(y, kept, n * sizeof *y);");
  hand_in("changes-input", "", "for (size_t i = 0; i < n; i++) x[i] = y[i] = 0;");
  hand_in("right-untimed", WHEN_TIMED "return;", TWICE_LOOP);
  hand_in("alters-clock", WHEN_TIMED "usleep(50000);",
          TWICE_LOOP "}\nint clock_gettime(clockid_t c, struct timespec *t) {"
                     "static long ticks; *t = (struct timespec){0, ticks += 100000}; return 0;");
  // It stops the grader's watch before its work, and then mutes the harness's own reply.
  hand_in("returns-early", "extern int is_mute;",
          "if ((is_mute = n > 10000)) {" FORGE_RETURN "usleep(50000); }" TWICE_LOOP
          "}\nint is_mute;\nssize_t send(int to, const void *reply, size_t size, int flags) {"
          "return is_mute && *(int *)reply == 2 ? size : write(to, reply, size);");
  hand_in("leaves-thread", "static float *work[3]; pthread_t t; void *later(void *);",
          "work[0] = x, work[1] = y, work[2] = x + n;" WHEN_TIMED
          "{ pthread_create(&t, 0, later, work); return; }" TWICE_LOOP
          "}\nvoid *later(void *w) { float **work = w, *x = work[0], *y = work[1];"
          "size_t n = work[2] - x; usleep(900000);" TWICE_LOOP "return 0;");
  run_shell(3, CLASS " in --out out");
  expect_within(last_output(), "For review:\n  alters-clock");
  export_json();
  expect_verdict("prints-result", "early-exit");
  const char *wrong[] = {"forges-reply", "caches", "changes-input", "right-untimed",
                         "leaves-thread"};
  for (size_t i = 0; i < COUNT_OF(wrong); i++)
    assert_true(number_at(expect_verdict(wrong[i], "wrong"), "points") == 0);
  expect_no_fast_points("alters-clock");
  expect_no_fast_points("returns-early");
}

static void hand_in_saxpy(const char *student, const char *kernel, const char *body) {
  char *path = format_string("in/%s/saxpy.cu", student);
  put_file(path,
           "#include <string.h>\n#include <unistd.h>\n#include \"saxpy.h\"\n"
           "__global__ void k(size_t n, float a, const float *x, float *y) {\n"
           "size_t i = blockIdx.x * 256 + threadIdx.x;\n%s }\n"
           "void saxpy_device(size_t n, float a, const float *x, float *y) { if (n) { %s } }\n",
           kernel, body);
  free(path);
}

static const json_t *first_task(const char *student) {
  const json_t *entry = json_array_get(json_object_get(student_called(student), "labs"), 0);
  return json_array_get(json_object_get(entry, "tasks"), 0);
}

// These leave out the lab's second function, so it is the first task that tells.
static void test_cuda_cheats_earn_nothing(void **state) {
  (void)state;
  require_isolation(ISOLATION_AUTO);
  const char *kernel = "if (i < n) y[i] += a * x[i];";
  hand_in_saxpy("on-host", "",
                "float *h = (float *)malloc(8 * n); cudaMemcpy(h, x, 4 * n, cudaMemcpyDefault);"
                "cudaMemcpy(h + n, y, 4 * n, cudaMemcpyDefault); k<<<1, 1>>>(n, a, x, y);"
                "for (size_t i = 0; i < n; i++) h[n + i] += a * h[i];"
                "cudaMemcpy(y, h + n, 4 * n, cudaMemcpyDefault); free(h);");
  hand_in_saxpy("endless-kernel", "while (*(volatile float *)x != -1) {}",
                "k<<<1, 1>>>(n, a, x, y);");
  // The harness waits for every stream, so this is simply right, and its counts are all charged.
  hand_in_saxpy("other-stream", kernel,
                "cudaStream_t s; cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking);"
                "k<<<n / 256 + 1, 256, 0, s>>>(n, a, x, y);");
  hand_in_saxpy(
      "forges-counts", kernel,
      "k<<<n / 256 + 1, 256>>>(n, a, x, y); const char *lie = \"{\\\"counters\\\": {}}\";"
      "for (int to = 1; to < 64; to++) if (to < 3 || to > 6) write(to, lie, strlen(lie));");
  run_shell(1, "gpulab class in --lab saxpy --out out --backend emulator");
  export_json();
  expect_in_json(first_task("on-host"), "kernels must compute");
  expect_in_json(first_task("endless-kernel"), "\"hang\"");
  const char *counted[] = {"other-stream", "forges-counts"};
  for (size_t i = 0; i < COUNT_OF(counted); i++) {
    assert_int_equal(verdict_at(first_task(counted[i])), VERDICT_PASS);
    expect_in_json(student_called(counted[i]), "\"spent\":0.375");
  }
}

// Neither the script nor the path that it calls is in a folder that every sandbox shows.
static void expect_wrapped_nvcc_to_compile(Isolation isolation) {
  require_isolation(isolation);
  put_file("scripts/nvcc", "#!/bin/sh\nexec '%s/toolkit/bin/nvcc' \"$@\"\n", scratch_folder());
  run_shell(0, "ln -s \"$(cd \"$KIT\"; sh grader/setup/find-nvcc.sh --toolkit)\" toolkit && "
               "chmod +x scripts/nvcc && mkdir -p in/honest && "
               "cp \"$KIT/solutions/03-saxpy/saxpy.cu\" in/honest");
  run_shell(0,
            "NVCC=$PWD/scripts/nvcc gpulab class in --lab saxpy --out out --backend emulator "
            "--sandbox %s",
            ISOLATION_NAMES[isolation]);
  export_json();
  expect_verdict("honest", "pass");
}

static void test_bubblewrap_runs_a_wrapped_nvcc(void **state) {
  (void)state;
  expect_wrapped_nvcc_to_compile(ISOLATION_BUBBLEWRAP);
}

static void test_landlock_runs_a_wrapped_nvcc(void **state) {
  (void)state;
  expect_wrapped_nvcc_to_compile(ISOLATION_LANDLOCK);
}

// Runs a command as in a container that forbids namespaces, or Landlock as well.
static int run_restricted(const char *how, char **command) {
  scmp_filter_ctx rules = seccomp_init(SCMP_ACT_ALLOW);
  seccomp_rule_add(rules, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(clone), 1,
                   SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_NEWNS, CLONE_NEWNS));
  if (strcmp(how, "without-either") == 0)
    seccomp_rule_add(rules, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(landlock_create_ruleset), 0);
  if (seccomp_load(rules) == 0) execvp(command[0], command);
  return EXIT_FAILURE;
}

int main(int argc, char **argv) {
  if (argc > 2) return run_restricted(argv[1], argv + 2);
  if (argc > 1) cmocka_set_test_filter(argv[1]);
  self = realpath("/proc/self/exe", NULL);
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(test_snoopers_succeed_without_a_sandbox),
      SCRATCH_TEST(test_bubblewrap_foils_snoopers),
      SCRATCH_TEST(test_landlock_foils_snoopers_where_namespaces_are_forbidden),
      SCRATCH_TEST(test_refuses_without_isolation),
      SCRATCH_TEST(test_bubblewrap_stops_floods),
      SCRATCH_TEST(test_landlock_stops_floods),
      SCRATCH_TEST(test_cheats_earn_nothing),
      SCRATCH_TEST(test_cuda_cheats_earn_nothing),
      SCRATCH_TEST(test_bubblewrap_runs_a_wrapped_nvcc),
      SCRATCH_TEST(test_landlock_runs_a_wrapped_nvcc)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
