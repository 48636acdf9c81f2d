// C++ symbols as the student spelt them. A symbol that is not understood comes back unchanged.
#pragma once

// "_Z6reduceILi256EfEvPf" gives "reduce<256, float>". The caller frees the result.
char *name_of_kernel(const char *symbol);

// "_ZZ7reversePiE4tile" gives "tile". The caller frees the result.
char *name_of_variable(const char *symbol);
