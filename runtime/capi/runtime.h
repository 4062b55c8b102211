/* The C API of lutc's runtime: keys, encryption, evaluation and decryption.
 *
 * Keys are held in memory, and ciphertexts in files, which are streamed. All the files are those of
 * a built program's command line.
 *
 * A function that can fail returns a status. It then leaves its outputs null and the files that it
 * would have written as they were. No output replaces a key unless the call asks for that. Handles
 * do not change once made, and do not refer to each other, so any number of threads may use one at
 * once, and they may be freed in any order. */
#ifndef LUTC_RUNTIME_H
#define LUTC_RUNTIME_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(readability-identifier-naming): C names */

/* Compiled code, from a library that `lutc build --emit shared` wrote. */
typedef struct lutc_program lutc_program;
/* What client and server agree on. It holds none of the program's constants. */
typedef struct lutc_interface lutc_interface;
typedef struct lutc_secret_key lutc_secret_key;
typedef struct lutc_eval_key lutc_eval_key;
typedef struct lutc_public_key lutc_public_key;
/* What one holder has of a shared key. */
typedef struct lutc_key_share lutc_key_share;
/* A program, with an evaluation key in the form that it computes with. */
typedef struct lutc_server lutc_server;

typedef enum lutc_status {
  LUTC_OK = 0,
  /* A bad value, a wrong key, or a file that is damaged or cannot be read or written. */
  LUTC_BAD_DATA = 1,
  /* A null pointer, an unknown entry point, or arguments that contradict each other. */
  LUTC_BAD_USAGE = 2,
  LUTC_OUT_OF_MEMORY = 3,
  LUTC_INTERNAL_ERROR = 4,
  /* A job's `progress` function stopped it. */
  LUTC_CANCELLED = 5
} lutc_status;

/* Why this thread's last failed call failed. Valid until another of its calls fails. */
const char *lutc_last_error(void);
const char *lutc_version(void);

/* ---- Interfaces ---- */

lutc_status lutc_interface_of(const lutc_program *program, lutc_interface **out);
/* From a file that a built program's `interface` command printed. */
lutc_status lutc_interface_load(const char *path, lutc_interface **out);
lutc_status lutc_interface_save(const lutc_interface *interface, const char *path);
/* The entry points, their types and the keys' parameters. The text lives as long as the handle. */
const char *lutc_interface_json(const lutc_interface *interface);
void lutc_interface_free(lutc_interface *interface);

/* ---- Keys ---- */

/* Here and below, `threads` is 0 for the default: OMP_NUM_THREADS, or else one on each processor
 * within any CPU quota. An interface from a file is refused if its failure budget is weaker than
 * 2^-128. */
lutc_status lutc_keygen(const lutc_interface *interface, int threads, lutc_secret_key **secret_key,
                        lutc_eval_key **eval_key);
/* Accepts a budget up to `failure`, which is written like "2^-64" or "1e-9", or is null for 2^-128.
 * That holds wherever the interface came from. */
lutc_status lutc_keygen_accepting(const lutc_interface *interface, const char *failure, int threads,
                                  lutc_secret_key **secret_key, lutc_eval_key **eval_key);

lutc_status lutc_secret_key_load(const lutc_interface *interface, const char *path,
                                 lutc_secret_key **out);
/* The file has mode 0600, and replaces another only if `force` is not 0. */
lutc_status lutc_secret_key_save(const lutc_secret_key *key, const char *path, int force);
/* Wipes the key. Each `free` takes null too. */
void lutc_secret_key_free(lutc_secret_key *key);

/* Another evaluation key, for the interface that the secret key was loaded with, which may be an
 * extended one. `failure` is as for `lutc_keygen_accepting`. */
lutc_status lutc_eval_key_create(const lutc_secret_key *key, const char *failure, int threads,
                                 lutc_eval_key **out);
lutc_status lutc_eval_key_load(const lutc_interface *interface, const char *path,
                               lutc_eval_key **out);
lutc_status lutc_eval_key_save(const lutc_eval_key *key, const char *path);
/* Saves it even over a key. */
lutc_status lutc_eval_key_replace(const lutc_eval_key *key, const char *path);
void lutc_eval_key_free(lutc_eval_key *key);

/* A key with which anyone can encrypt. The program must have been built with `--public-key`. */
lutc_status lutc_public_key_create(const lutc_secret_key *key, lutc_public_key **out);
lutc_status lutc_public_key_load(const lutc_interface *interface, const char *path,
                                 lutc_public_key **out);
lutc_status lutc_public_key_save(const lutc_public_key *key, const char *path);
lutc_status lutc_public_key_replace(const lutc_public_key *key, const char *path);
void lutc_public_key_free(lutc_public_key *key);

/* ---- The client ---- */

/* Rows in the clear: set either `text`, or `values` and `value_count`. */
typedef struct lutc_rows {
  /* JSON, JSON Lines or CSV. */
  const char *text;
  /* Row after row, the bools and numbers of the parameters in reading order, each in units of its
   * step. */
  const int64_t *values;
  size_t value_count;
} lutc_rows;

/* Encrypts the parameters that are not public. Text may leave some of them to another file. Here
 * and below, a null `entry` means `main`, or else the only one. */
lutc_status lutc_encrypt(const lutc_secret_key *key, const char *entry, lutc_rows rows,
                         const char *output_path);
lutc_status lutc_encrypt_public(const lutc_public_key *key, const char *entry, lutc_rows rows,
                                const char *output_path);

/* Fails unless the file holds a result or inputs of that entry point, by type and encoding. */
lutc_status lutc_check_entry(const lutc_interface *interface, const char *entry, const char *path);

/* A line of JSON for each row. Release the text with `lutc_free`. */
lutc_status lutc_decrypt(const lutc_secret_key *key, const char *path, char **text);
/* The same as numbers, laid out like those of `lutc_rows`. A number beyond 64 bits is an error.
 * Release the values with `lutc_free`. */
lutc_status lutc_decrypt_values(const lutc_secret_key *key, const char *path, int64_t **values,
                                size_t *value_count);
void lutc_free(void *memory);

/* ---- A key that no one holds ---- */

/* For a program that was built with `--shared-key`. `shares` has room for `holders` handles, from 2
 * to 10, of which any `needed` can decrypt; that is at least 2. `failure` is as for
 * `lutc_keygen_accepting`. */
lutc_status lutc_keygen_shared(const lutc_interface *interface, int holders, int needed,
                               const char *failure, int threads, lutc_key_share **shares,
                               lutc_eval_key **eval_key, lutc_public_key **public_key);
lutc_status lutc_key_share_load(const char *path, lutc_key_share **out);
/* As for a secret key. */
lutc_status lutc_key_share_save(const lutc_key_share *share, const char *path, int force);
void lutc_key_share_free(lutc_key_share *share);

/* Writes a holder's part of the decryption of final results, with mode 0600. */
lutc_status lutc_decrypt_part(const lutc_key_share *share, const char *path,
                              const char *output_path);
/* As `lutc_decrypt`, from enough parts for that file. A lasting member of a result is null. */
lutc_status lutc_combine(const char *path, const char *const *part_paths, size_t part_count,
                         char **text);

/* ---- The server ---- */

/* It computes on the device that the program was built for. */
lutc_status lutc_server_create(const lutc_program *program, const lutc_eval_key *key, int threads,
                               lutc_server **out);
/* `device` is "cpu" or "cuda", or null for the same as above. One that is not there, or has too
 * little memory, gives `LUTC_BAD_DATA`. */
lutc_status lutc_server_create_on(const lutc_program *program, const lutc_eval_key *key,
                                  const char *device, int threads, lutc_server **out);
void lutc_server_free(lutc_server *server);

/* One evaluation. Zero the fields that you do not need. */
typedef struct lutc_job {
  const char *entry;
  /* Files that together hold each encrypted parameter once. A file of one row serves every row. */
  const char *const *input_paths;
  size_t input_count;
  /* Words `NAME=@FILE` or `NAME=@FILE:PART`, each of which takes a parameter from a file or a
   * member of its value, as in the command `eval`. The parameter must be lasting. */
  const char *const *bindings;
  size_t binding_count;
  /* The public parameters: one row for all, or one for each. */
  lutc_rows public_rows;
  /* The part of the job to do. A `row_count` of 0 means up to the end. */
  size_t first_row;
  size_t row_count;
  /* For this call alone; 0 keeps the server's. */
  int threads;
  /* Called on the calling thread as rows are done. Any result but 0 cancels the job. */
  int (*progress)(void *user, size_t rows_done, size_t row_count);
  void *user;
} lutc_job;

/* A lasting result may replace the state that the job reads. Calls and commands that
 * write one such file take turns, so no update is lost. */
lutc_status lutc_evaluate(const lutc_server *server, const lutc_job *job, const char *output_path);

/* Checks a job as `lutc_evaluate` would, but for its key, and counts the rows that it would do. */
lutc_status lutc_count_rows(const lutc_interface *interface, const lutc_job *job, size_t *count);

/* ---- Ciphertext files ---- */

/* Verifies a file, and gives JSON with the count of its `rows`, its `checksum` and, as `layout`,
 * its columns. Release the text with `lutc_free`. */
lutc_status lutc_describe(const char *path, char **json);

/* Writes the rows of several ciphertext files of one kind, such as the parts of a job, as one. */
lutc_status lutc_join(const char *const *paths, size_t path_count, const char *output_path);

/* Copies any file, as safely as every other output is written. It replaces a key only if `force` is
 * not 0. Unless `checksum` is null, it replaces only the ciphertexts for which `lutc_describe` gave
 * that, and so no update that came since. */
lutc_status lutc_copy(const char *path, const char *output_path, const char *checksum, int force);

/* NOLINTEND(readability-identifier-naming) */

#ifdef __cplusplus
}
#endif

#endif
