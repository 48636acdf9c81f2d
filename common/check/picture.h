// For labs whose buffers are images: pictures of them in the feedback, drawn in text.
//
// An image is a buffer with `columns` set, of numbers or of vectors. One of PICTURE_COLUMNS by
// PICTURE_ROWS pixels just fills a picture, with two rows to a line of text. A larger one is shrunk
// to fit.
#pragma once

#include "common/check/check.h"

enum { PICTURE_COLUMNS = 42, PICTURE_ROWS = 40 };

// As expect_each. A failure also shows the expected image, the output and where they differ.
bool expect_picture(Trial *trial, const Buffer *image, Reference *reference, const void *context);

// Shows what the last call was given beside what it made, unless the task has failed. The two
// images have the same shape.
void note_pictures(Trial *trial, const Buffer *input, const Buffer *output);
