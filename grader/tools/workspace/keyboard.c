#include "grader/tools/workspace/keyboard.h"

#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <termios.h>
#include <unistd.h>

#include "common/base/memory.h"

static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

static struct termios usual_mode;
static struct sigaction usual_actions[COUNT_OF(SIGNALS)];
static bool is_taken, input_has_ended;

void keyboard_release(void) {
  if (!is_taken) return;
  is_taken = false;
  tcsetattr(STDIN_FILENO, TCSANOW, &usual_mode);
  for (size_t i = 0; i < COUNT_OF(SIGNALS); i++) sigaction(SIGNALS[i], &usual_actions[i], NULL);
}

static void release_and_pass_on(int signal_number) {
  keyboard_release();
  raise(signal_number);
}

void keyboard_take(void) {
  if (tcgetattr(STDIN_FILENO, &usual_mode) != 0) return; // not a terminal
  is_taken = true;
  for (size_t i = 0; i < COUNT_OF(SIGNALS); i++)
    sigaction(SIGNALS[i], &(struct sigaction){.sa_handler = release_and_pass_on},
              &usual_actions[i]);
  struct termios mode = usual_mode;
  mode.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
  mode.c_cc[VMIN] = 1;
  mode.c_cc[VTIME] = 0;
  tcsetattr(STDIN_FILENO, TCSANOW, &mode);
}

int keyboard_wait(int milliseconds) {
  struct pollfd input = {.fd = input_has_ended ? -1 : STDIN_FILENO, .events = POLLIN};
  unsigned char key;
  if (poll(&input, 1, milliseconds) <= 0) return NO_KEY;
  input_has_ended = read(STDIN_FILENO, &key, 1) != 1;
  return input_has_ended ? NO_KEY : key;
}
