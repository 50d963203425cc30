/* What advice depends on besides its evidence: the language, the compiler, whose code it is, and
 * whether SCons can try it. */
#ifndef SFPROF_FINDINGS_WORDING_H
#define SFPROF_FINDINGS_WORDING_H

#include "model/profile.h"

/* A language's ways to say things. */
struct dialect {
    const char *independent; /* that a loop's iterations are */
    const char *reduction;
    const char *parallel;
    const char *single;  /* to keep arithmetic in single precision */
    const char *binary;  /* to write data unformatted */
    const char *fastest; /* the index along which an array is contiguous */
    bool generic_maths;  /* sin() takes the precision of its argument */
};

/* A compiler's flags. NULL where it has none. */
struct flags {
    const char *vectors;
    const char *reordering;
    const char *single_constants;
    const char *plain_complex;
};

const struct dialect *dialect_of(const struct profile *profile, uint32_t function);
const struct flags *flags_of(const struct profile *profile, uint32_t function);

/* The program in which a function took most time, or NONE. */
uint32_t program_of(const struct profile *profile, uint32_t function);
bool is_madagascars(const struct profile *profile, uint32_t program);
/* Whether a program is part of Madagascar's installation or the system's. */
bool is_installed(const struct profile *profile, uint32_t program);
/* For advice to edit a function: a space and a sentence if its program is installed, or else "". */
const char *edit_note(struct profile *profile, uint32_t function);

/* Whether the profile is of a workflow. */
bool can_tune(const struct profile *profile);
/* If so, these end a finding with the command that tries a setting. */
void offer_variables(struct profile *profile, struct finding *finding, const char *variables);
void offer_flags(struct profile *profile, struct finding *finding, const char *flags, bool rounds);
/* `program` is the one that may be worth building again, or NONE. */
void offer_tuning(struct profile *profile, uint32_t program, struct finding *finding);

#endif
