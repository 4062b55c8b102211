/* The boundary between a compiled program and the runtime. */
#ifndef LUTC_H
#define LUTC_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(readability-identifier-naming): C names */

/* Changes whenever anything in this file changes its layout or meaning. */
enum { LUTC_ABI_VERSION = 2 };

/* Whatever takes the batches of an entry point. */
typedef struct lutc_context lutc_context;

typedef struct lutc_entry {
  /* How many LWE ciphertexts, key-switched selectors, encrypted tables and GGSW bits one row needs
   * at once. */
  uint64_t slot_count;
  uint64_t selector_count;
  uint64_t table_count;
  uint64_t bit_count;
  /* The blind rotations of one row. */
  uint64_t rotation_count;
  uint64_t public_slot_count;
  /* `compute_public` gets `public_work_words` words to work in. They start with the leaves of the
   * public parameters, each `public_leaf_words` words of two's complement, the lowest first. */
  uint64_t public_leaf_words;
  uint64_t public_work_words;
  /* The lists of weights, taps, boxes and coefficients that batches refer to. */
  const uint64_t *constants;
  /* Null if there are no public slots. */
  void (*compute_public)(uint64_t *work, int32_t *slots);
  /* Calls `lutc_run_batch` for each batch in turn. */
  void (*evaluate)(lutc_context *context);
} lutc_entry;

enum lutc_program_flag {
  /* It promises the same result bytes on every machine. */
  LUTC_DETERMINISTIC = 1,
  /* It was planned for a GPU, and runs on one unless it is told otherwise. */
  LUTC_FOR_CUDA = 2
};

typedef struct lutc_program {
  uint32_t abi_version;
  uint32_t flags;
  const char *interface_json;
  /* In the order of the interface's entries. */
  uint64_t entry_count;
  const lutc_entry *entries;
} lutc_program;

/* A batch is a table of 32-bit words: a count, and then that many stages, which run in order. Only
 * neighbouring stages of rotations never depend on each other.
 *
 *   stage      kind, key, job count, size in words, where each job starts in the stage, the jobs
 *   terms      list, then one operand for each weight of the list
 *   extracts   a count, then that many pairs of an output and a list of taps
 *
 * A list is a position in `constants`, where its length is followed by its items. The list of
 * `terms` is a constant and then the weights; that of taps is pairs of a position and a weight.
 * Operands and outputs count through the result digits and then the slots. */
enum lutc_stage_kind {
  /* Jobs of `lutc_linear_kind`, each of which may read what an earlier one wrote. In the other
   * stages the jobs are independent. */
  LUTC_STAGE_LINEAR,
  /* selector, terms */
  LUTC_STAGE_KEY_SWITCH,
  /* table, boxes, entry count, entry operands */
  LUTC_STAGE_PACK,
  /* selector; the stride and a list of boxes, or 0 and a table; extracts */
  LUTC_STAGE_ROTATE,
  /* output, parameter, phase. The stage's key is a secret. */
  LUTC_STAGE_INPUT,
  /* bit, parameter, digit */
  LUTC_STAGE_INPUT_GGSW,
  /* bit, an operand for each level */
  LUTC_STAGE_GGSW,
  /* The counts of bits, distances, nodes, turns and leaves; a serial number; then those five, with
   * three words for each node and leaf; the table to keep the result in plus 1, or 0; extracts. A
   * negative bit is the complement of a public slot. */
  LUTC_STAGE_DIAGRAM,
  /* bits, the count of pairs, the left operands, the right operands, extracts */
  LUTC_STAGE_PRODUCT,
  /* a group of result digits that nothing reads or writes again, which can then be shrunk */
  LUTC_STAGE_CLOSE
};

/* A leaf is its kind and two more words, of which the second may be unused. */
enum lutc_leaf_kind {
  /* list of the top byte of each coefficient, eight to a word */
  LUTC_LEAF_CLEAR,
  /* parameter, polynomial */
  LUTC_LEAF_INPUT,
  /* operand */
  LUTC_LEAF_LWE,
  /* table */
  LUTC_LEAF_TABLE,
  /* list of a `PublicCoefficient` of runtime/model/Diagram.h in each word */
  LUTC_LEAF_PUBLIC
};

enum lutc_linear_kind {
  /* kind, secret, output, terms */
  LUTC_LINEAR_SUM,
  /* kind, secret, output, public slot, list of the step */
  LUTC_LINEAR_PUBLIC,
  /* kind, secret, output, public slot, operand */
  LUTC_LINEAR_SCALE,
  /* kind, secret, output, operand */
  LUTC_LINEAR_HALVE
};

/* Hands over one batch. A failure is kept in the context, and makes the later
 * batches do nothing. */
void lutc_run_batch(lutc_context *context, const uint32_t *batch);

/* The command line of a built program. */
int lutc_main(const lutc_program *program, int argc, char **argv);

/* NOLINTEND(readability-identifier-naming) */

#ifdef __cplusplus
}
#endif

#endif
