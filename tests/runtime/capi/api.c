/* Each function of the C API, used rightly and wrongly. It leaves files for library.test. */
#include "Expect.h"
#include "other.h"
#include "sample.h"

#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static lutc_interface *interface;
static lutc_secret_key *secret;
static lutc_eval_key *key;
static lutc_server *server;

static const char *inputs[] = {"inputs"};
static const lutc_job job = {.input_paths = inputs, .input_count = 1, .public_rows.text = "step=2"};
static const char *const results = "[-14, false]\n[1.5, true]\n[0, false]\n";

static lutc_rows text(const char *rows) { return (lutc_rows){.text = rows}; }

static int decryptsTo(const char *path, const char *expected) {
  char *lines;
  EXPECT_OK(lutc_decrypt(secret, path, &lines));
  int isSame = strcmp(lines, expected) == 0;
  lutc_free(lines);
  return isSame;
}

static void keysSurviveTheirFiles(void) {
  EXPECT_OK(lutc_interface_of(sample_program(), &interface));
  EXPECT(strstr(lutc_interface_json(interface), "\"step\""));
  EXPECT_OK(lutc_interface_save(interface, "interface"));
  EXPECT_OK(lutc_keygen(interface, 2, &secret, &key));
  EXPECT_OK(lutc_secret_key_save(secret, "secret", 0));
  EXPECT_FAILURE(lutc_secret_key_save(secret, "secret", 0), LUTC_BAD_DATA, "'force'");
  EXPECT_FAILURE(lutc_eval_key_save(key, "secret"), LUTC_BAD_DATA, "is a secret key");
  EXPECT_OK(lutc_secret_key_save(secret, "secret", 1));
  EXPECT_OK(lutc_eval_key_save(key, "key"));
  EXPECT_FAILURE(lutc_eval_key_save(key, "key"), LUTC_BAD_DATA, "is an evaluation key");
  EXPECT_FAILURE(lutc_interface_save(interface, "key"), LUTC_BAD_DATA, "is an evaluation key");
  EXPECT_FAILURE(lutc_copy("interface", "key", NULL, 0), LUTC_BAD_DATA, "is an evaluation key");
  EXPECT_FAILURE(lutc_copy("missing", "key", NULL, 1), LUTC_BAD_DATA, "cannot read missing");
  EXPECT_OK(lutc_eval_key_replace(key, "key"));
  struct stat status;
  EXPECT_OK(lutc_copy("secret", "spare", NULL, 0));
  EXPECT(stat("spare", &status) == 0 && (status.st_mode & 0777) == 0600);
  EXPECT(stat("secret", &status) == 0 && (status.st_mode & 0777) == 0600);
  lutc_interface_free(interface);
  lutc_secret_key_free(secret);
  lutc_eval_key_free(key);

  EXPECT_FAILURE(lutc_interface_load("key", &interface), LUTC_BAD_DATA, "key");
  EXPECT_OK(lutc_interface_load("interface", &interface));
  EXPECT_FAILURE(lutc_secret_key_load(interface, "key", &secret), LUTC_BAD_DATA, "wrong kind");
  EXPECT(secret == NULL);
  EXPECT_OK(lutc_secret_key_load(interface, "secret", &secret));
  EXPECT_OK(lutc_eval_key_create(secret, NULL, 2, &key));
  EXPECT_OK(lutc_eval_key_replace(key, "key"));
  lutc_eval_key_free(key);
  EXPECT_OK(lutc_eval_key_load(interface, "key", &key));
  EXPECT_OK(lutc_server_create(sample_program(), key, 2, &server));
}

static void partsJoinToTheWhole(void) {
  EXPECT_OK(lutc_encrypt(secret, NULL, text("a,b\n-8,1.75\n3,0.5\n2,0\n"), "inputs"));
  EXPECT_OK(lutc_evaluate(server, &job, "results"));
  EXPECT(decryptsTo("results", results));
  EXPECT_OK(lutc_check_entry(interface, NULL, "results"));
  EXPECT_FAILURE(lutc_check_entry(interface, "huge", "results"), LUTC_BAD_DATA, "'huge' returns");
  EXPECT_FAILURE(lutc_evaluate(server, &job, "key"), LUTC_BAD_DATA, "is an evaluation key");

  const char *parts[] = {"head", "tail", "inputs"};
  lutc_job head = job, tail = job;
  head.row_count = tail.first_row = 1;
  size_t count;
  EXPECT_OK(lutc_count_rows(interface, &tail, &count));
  EXPECT(count == 2);
  EXPECT_OK(lutc_evaluate(server, &head, parts[0]));
  EXPECT_OK(lutc_evaluate(server, &tail, parts[1]));
  EXPECT_OK(lutc_join(parts, 2, "joined"));
  EXPECT_FAILURE(lutc_join(parts, 3, "joined"), LUTC_BAD_DATA, "other columns");
  EXPECT(decryptsTo("joined", results));
  char *json;
  EXPECT_OK(lutc_describe("joined", &json));
  EXPECT(strstr(json, "\"rows\":3,"));
  lutc_free(json);
  tail.row_count = 3;
  EXPECT_FAILURE(lutc_evaluate(server, &tail, "no"), LUTC_BAD_USAGE, "3 rows");
}

static void bindingsAreChecked(void) {
  const char *words[] = {"a=@inputs", "b=@inputs:b", "step=1"};
  lutc_job bound = {.bindings = words, .binding_count = 2, .public_rows = job.public_rows};
  EXPECT_FAILURE(lutc_evaluate(server, &bound, "no"), LUTC_BAD_DATA, "--composable");
  bound.binding_count = 3;
  EXPECT_FAILURE(lutc_evaluate(server, &bound, "no"), LUTC_BAD_USAGE, "'step=1' is not NAME=@FILE");
  bound.binding_count = 0;
  EXPECT_FAILURE(lutc_evaluate(server, &bound, "no"), LUTC_BAD_USAGE, "file of ciphertexts");
}

static int cancel(void *user, size_t done, size_t total) {
  EXPECT(0 < done && done <= total);
  *(size_t *)user = total;
  return 1;
}

static void aCancelledJobKeepsTheOldFile(void) {
  size_t total = 0;
  lutc_job cancelled = job;
  cancelled.public_rows = text("step=3");
  cancelled.progress = cancel;
  cancelled.user = &total;
  EXPECT_FAILURE(lutc_evaluate(server, &cancelled, "results"), LUTC_CANCELLED, "cancelled");
  EXPECT(total == 3 && decryptsTo("results", results));
}

static void wideNumbersNeedText(void) {
  const char *paths[] = {"on"};
  int64_t on = 1, *values;
  size_t count;
  EXPECT_OK(lutc_encrypt(secret, "huge", (lutc_rows){.values = &on, .value_count = 1}, "on"));
  lutc_job huge = {.entry = "huge", .input_paths = paths, .input_count = 1};
  EXPECT_OK(lutc_evaluate(server, &huge, "huge"));
  EXPECT(decryptsTo("huge", "1180591620717411303424\n"));
  EXPECT_FAILURE(lutc_decrypt_values(secret, "huge", &values, &count), LUTC_BAD_DATA, "int64_t");
}

static void badValuesWriteNothing(void) {
  int64_t values[] = {0, 7, 0, 8};
  lutc_rows rows = {.values = values, .value_count = 4};
  EXPECT_FAILURE(lutc_encrypt(secret, NULL, rows, "no"), LUTC_BAD_DATA, "row 2: 'b' holds 8");
  rows.value_count = 3;
  EXPECT_FAILURE(lutc_encrypt(secret, NULL, rows, "no"), LUTC_BAD_USAGE, "2 encrypted values");
  rows.text = "a=1";
  EXPECT_FAILURE(lutc_encrypt(secret, NULL, rows, "no"), LUTC_BAD_USAGE, "only one");
  EXPECT_FAILURE(lutc_encrypt(secret, NULL, text("a=8"), "no"), LUTC_BAD_DATA, "-8 to 7");
  EXPECT_FAILURE(lutc_encrypt(secret, "mian", text("a=1"), "no"), LUTC_BAD_USAGE, "main, huge");
  lutc_job bad = job;
  bad.public_rows = text(NULL);
  EXPECT_FAILURE(lutc_evaluate(server, &bad, "no"), LUTC_BAD_USAGE, "1 public value");
  bad.public_rows = text("step\n1\n2\n");
  EXPECT_FAILURE(lutc_evaluate(server, &bad, "no"), LUTC_BAD_DATA, "have 2 rows");
  EXPECT_FAILURE(lutc_evaluate(server, &job, "inputs"), LUTC_BAD_USAGE, "is an input");
  EXPECT_FAILURE(lutc_evaluate(server, &job, "no/such"), LUTC_BAD_DATA, "cannot write");
  EXPECT(access("no", F_OK) != 0);
}

static void foreignFilesAreNamed(void) {
  lutc_secret_key *strangers;
  lutc_eval_key *strangersKey;
  lutc_server *unmade;
  char *lines;
  EXPECT_OK(lutc_keygen(interface, 2, &strangers, &strangersKey));
  EXPECT_FAILURE(lutc_decrypt(strangers, "results", &lines), LUTC_BAD_DATA, "wrong key");
  EXPECT_OK(lutc_encrypt(strangers, NULL, text("a=1\nb=1"), "foreign"));
  lutc_job bad = job;
  bad.input_paths = (const char *[]){"foreign"};
  EXPECT_FAILURE(lutc_evaluate(server, &bad, "no"), LUTC_BAD_DATA, "wrong key");
  EXPECT(truncate("foreign", 100) == 0);
  EXPECT_FAILURE(lutc_evaluate(server, &bad, "no"), LUTC_BAD_DATA, "truncated");
  EXPECT_FAILURE(lutc_server_create(other_program(), key, 0, &unmade), LUTC_BAD_DATA,
                 "wrong interface");
  EXPECT_FAILURE(lutc_server_create_on(sample_program(), key, "abacus", 0, &unmade), LUTC_BAD_USAGE,
                 "no device 'abacus'");
  lutc_secret_key_free(strangers);
  lutc_eval_key_free(strangersKey);
}

static void nullsAreRefused(void) {
  lutc_interface *noInterface;
  lutc_secret_key *noSecret;
  lutc_eval_key *noKey;
  lutc_server *noServer;
  int64_t *values;
  char *lines;
  size_t count;
  lutc_job noFile = {.input_paths = (const char *[]){NULL}, .input_count = 1};
  const lutc_status statuses[] = {lutc_interface_of(NULL, &noInterface),
                                  lutc_interface_of(sample_program(), NULL),
                                  lutc_interface_load(NULL, &noInterface),
                                  lutc_interface_save(NULL, "no"),
                                  lutc_keygen(NULL, 0, &noSecret, &noKey),
                                  lutc_keygen(interface, 0, &noSecret, NULL),
                                  lutc_keygen(interface, -1, &noSecret, &noKey),
                                  lutc_secret_key_load(interface, "", &noSecret),
                                  lutc_secret_key_save(NULL, "no", 0),
                                  lutc_eval_key_load(NULL, "key", &noKey),
                                  lutc_eval_key_save(key, NULL),
                                  lutc_encrypt(NULL, NULL, text("a=1"), "no"),
                                  lutc_encrypt(secret, NULL, (lutc_rows){.value_count = 2}, "no"),
                                  lutc_decrypt(NULL, "results", &lines),
                                  lutc_decrypt(secret, "results", NULL),
                                  lutc_decrypt_values(secret, NULL, &values, &count),
                                  lutc_server_create(NULL, key, 0, &noServer),
                                  lutc_server_create(sample_program(), NULL, 0, &noServer),
                                  lutc_evaluate(NULL, &job, "no"),
                                  lutc_evaluate(server, NULL, "no"),
                                  lutc_evaluate(server, &noFile, "no"),
                                  lutc_evaluate(server, &job, NULL),
                                  lutc_count_rows(interface, &job, NULL),
                                  lutc_describe(NULL, &lines),
                                  lutc_join(NULL, 1, "no"),
                                  lutc_join(inputs, 0, "no")};
  for (size_t i = 0; i < sizeof statuses / sizeof *statuses; ++i)
    EXPECT(statuses[i] == LUTC_BAD_USAGE);
  EXPECT(access("no", F_OK) != 0);
}

/* The parent has idle threads by now, which a child does not inherit. */
static void aForkedChildEvaluates(void) {
  int status;
  if (fork() == 0) {
    /* Turns a deadlock into a failure. */
    alarm(300);
    _exit(lutc_evaluate(server, &job, "childs"));
  }
  EXPECT(wait(&status) > 0 && status == 0);
  EXPECT(decryptsTo("childs", results));
}

static void aSecondLibraryRunsOnFftw(void) {
  lutc_interface_free(interface);
  lutc_secret_key_free(secret);
  lutc_eval_key_free(key);
  lutc_server_free(server);
  EXPECT_OK(lutc_interface_of(other_program(), &interface));
  EXPECT_OK(lutc_keygen(interface, 0, &secret, &key));
  EXPECT_OK(lutc_server_create(other_program(), key, 0, &server));
  EXPECT_OK(lutc_encrypt(secret, NULL, text("a,b\ntrue,true\ntrue,false"), "gates"));
  lutc_job gates = {.input_paths = (const char *[]){"gates"}, .input_count = 1};
  EXPECT_OK(lutc_evaluate(server, &gates, "nands"));
  EXPECT(decryptsTo("nands", "false\ntrue\n"));
}

int main(void) {
  keysSurviveTheirFiles();
  partsJoinToTheWhole();
  bindingsAreChecked();
  aCancelledJobKeepsTheOldFile();
  wideNumbersNeedText();
  badValuesWriteNothing();
  foreignFilesAreNamed();
  nullsAreRefused();
  aForkedChildEvaluates();
  aSecondLibraryRunsOnFftw();
  return 0;
}
