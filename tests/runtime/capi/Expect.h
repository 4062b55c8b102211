/* Checks for the C API's tests, which end the program if they fail. */
#pragma once

#include <lutc/runtime.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition)                                                                          \
  do {                                                                                             \
    if (!(condition)) {                                                                            \
      fprintf(stderr, "%s:%d: not so: %s\nlast error: %s\n", __FILE__, __LINE__, #condition,       \
              lutc_last_error());                                                                  \
      exit(1);                                                                                     \
    }                                                                                              \
  } while (0)

#define EXPECT_OK(call) EXPECT((call) == LUTC_OK)
#define EXPECT_FAILURE(call, status, words)                                                        \
  EXPECT((call) == (status) && strstr(lutc_last_error(), words))
