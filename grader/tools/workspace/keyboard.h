// Single key presses, without waiting for Enter.
#pragma once

enum { NO_KEY = -1 };

// Between these two, the terminal neither echoes nor gathers lines. A signal restores it too.
void keyboard_take(void);
void keyboard_release(void);

// Returns NO_KEY when the time is up.
int keyboard_wait(int milliseconds);
