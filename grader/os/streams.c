#include "grader/os/streams.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

void open_closed_streams(void) {
  // open() gives the lowest free number.
  for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", O_RDWR);
}

bool output_has_lost_its_reader(void) {
  struct pollfd output = {.fd = STDOUT_FILENO};
  return poll(&output, 1, 0) > 0 && (output.revents & (POLLERR | POLLHUP));
}
