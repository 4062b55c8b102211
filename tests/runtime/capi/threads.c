/* Several threads call one library at once, with shared handles and with their own. */
#include "Expect.h"
#include "sample.h"

#include <pthread.h>

enum { ThreadCount = 4, RowCount = 3 };

static lutc_interface *interface;
static lutc_secret_key *sharedSecret;
static lutc_server *sharedServer;

static void makeKeys(lutc_secret_key **secret, lutc_server **server) {
  lutc_eval_key *key;
  EXPECT_OK(lutc_keygen(interface, 2, secret, &key));
  EXPECT_OK(lutc_server_create(sample_program(), key, 2, server));
  lutc_eval_key_free(key);
}

static void runRows(int id, const lutc_secret_key *secret, const lutc_server *server) {
  char input[32], output[32], missing[32];
  snprintf(input, sizeof input, "input-%d", id);
  snprintf(output, sizeof output, "output-%d", id);
  snprintf(missing, sizeof missing, "missing-%d", id);
  int64_t values[RowCount][SAMPLE_main_INPUTS], step = id, *results;
  size_t count;
  for (int row = 0; row < RowCount; ++row) {
    values[row][0] = 3 * row - id;
    values[row][1] = row + id + 1;
  }
  EXPECT(lutc_decrypt_values(secret, missing, &results, &count) == LUTC_BAD_DATA);

  const char *inputs[] = {input};
  lutc_rows rows = {.values = values[0], .value_count = RowCount * SAMPLE_main_INPUTS};
  lutc_job job = {.input_paths = inputs,
                  .input_count = 1,
                  .public_rows = {.values = &step, .value_count = 1},
                  .threads = id};
  EXPECT_OK(lutc_encrypt(secret, NULL, rows, input));
  EXPECT_OK(lutc_evaluate(server, &job, output));
  EXPECT_OK(lutc_decrypt_values(secret, output, &results, &count));
  EXPECT(count == RowCount * SAMPLE_main_RESULTS);
  for (int row = 0; row < RowCount; ++row) {
    EXPECT(results[2 * row] == values[row][0] * values[row][1]);
    EXPECT(results[2 * row + 1] == (values[row][0] > step));
  }
  lutc_free(results);
  /* The other threads have failed meanwhile, with other names. */
  EXPECT(strstr(lutc_last_error(), missing));
}

static void *work(void *argument) {
  int id = (int)(intptr_t)argument;
  runRows(id, sharedSecret, sharedServer);
  if (id % 2 == 1) {
    lutc_secret_key *secret;
    lutc_server *server;
    makeKeys(&secret, &server);
    runRows(id, secret, server);
    lutc_server_free(server);
    lutc_secret_key_free(secret);
  }
  return NULL;
}

int main(void) {
  EXPECT_OK(lutc_interface_of(sample_program(), &interface));
  makeKeys(&sharedSecret, &sharedServer);
  pthread_t threads[ThreadCount];
  for (intptr_t id = 0; id < ThreadCount; ++id)
    EXPECT(pthread_create(&threads[id], NULL, work, (void *)id) == 0);
  for (int id = 0; id < ThreadCount; ++id)
    EXPECT(pthread_join(threads[id], NULL) == 0);
  puts("all threads got the right results");
  return 0;
}
