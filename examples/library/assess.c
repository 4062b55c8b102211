/* Plays client and server for risk.lut, with ciphertext files in the current folder. */
#include "risk.h"

#include <stdio.h>
#include <stdlib.h>

static void check(lutc_status status) {
  if (status == LUTC_OK)
    return;
  fprintf(stderr, "error: %s\n", lutc_last_error());
  exit(1);
}

int main(void) {
  lutc_interface *interface;
  lutc_secret_key *secret;
  lutc_eval_key *key;
  check(lutc_interface_of(risk_program(), &interface));
  check(lutc_keygen(interface, 0, &secret, &key));
  lutc_rows readings = {.text = "{\"readings\": [1.25, 0.75, 0.5]}"};
  check(lutc_encrypt(secret, NULL, readings, "inputs.ct"));

  lutc_server *server;
  const char *inputs[] = {"inputs.ct"};
  lutc_job job = {.input_paths = inputs, .input_count = 1, .public_rows.text = "limit = 0.75"};
  check(lutc_server_create(risk_program(), key, 0, &server));
  check(lutc_evaluate(server, &job, "results.ct"));

  char *results;
  check(lutc_decrypt(secret, "results.ct", &results));
  fputs(results, stdout);

  lutc_free(results);
  lutc_server_free(server);
  lutc_eval_key_free(key);
  lutc_secret_key_free(secret);
  lutc_interface_free(interface);
  return 0;
}
