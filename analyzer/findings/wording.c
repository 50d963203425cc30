#include "findings/wording.h"

#include "base/tally.h"

#include <strings.h>

static const char *producer_of(const struct profile *profile, uint32_t function)
{
    VEC_EACH (instruction, profile->instructions)
        if (instruction->function == function && instruction->code.producer)
            return instruction->code.producer;
    /* A function that only calls may have no sample of its own. */
    const char *file = profile->functions.items[function].file;
    VEC_EACH (instruction, profile->instructions)
        if (file && profile->functions.items[instruction->function].file == file &&
            instruction->code.producer)
            return instruction->code.producer;
    return "";
}

const struct dialect *dialect_of(const struct profile *profile, uint32_t function)
{
    static const struct dialect c = {"'restrict' or '#pragma omp simd'",
                                     "'#pragma omp simd reduction'",
                                     "'#pragma omp parallel for'",
                                     "write constants as floats (0.5f)",
                                     "fwrite and fread, or sf_floatwrite",
                                     "last",
                                     false};
    static const struct dialect cxx = {"'__restrict' or '#pragma omp simd'",
                                       "'#pragma omp simd reduction'",
                                       "'#pragma omp parallel for'",
                                       "write constants as floats (0.5f)",
                                       "a stream's write and read, or fwrite and fread",
                                       "last",
                                       false};
    static const struct dialect fortran = {
        "'do concurrent' or '!$omp simd'",
        "'!$omp simd reduction'",
        "'!$omp parallel do'",
        "give constants and scalars the kind of the arrays (0.5, not 0.5d0)",
        "form='unformatted', access='stream', and whole arrays in each statement",
        "first",
        true};
    static const struct dialect python = {"NumPy's whole-array operations",
                                          "NumPy's sum",
                                          "multiprocessing, or Numba's prange",
                                          "keep arrays and scalars float32",
                                          "ndarray.tofile and numpy.fromfile",
                                          "last",
                                          true};
    const struct function *row = &profile->functions.items[function];
    const char *suffix = row->file ? strrchr(base_name(row->file), '.') : NULL;
    if ((suffix && strcmp(suffix, ".py") == 0) || strcmp(row->name, "<module>") == 0)
        return &python;
    const char *producer = producer_of(profile, function);
    if (strstr(producer, "Fortran") || (suffix && strncasecmp(suffix, ".f", 2) == 0) ||
        (!row->file && (ends_with(row->name, "_") || strstr(row->name, "_MOD_"))))
        return &fortran;
    static const char *const cxx_suffixes[] = {".cc", ".cpp", ".cxx", ".C", ".hh", ".hpp", NULL};
    return strstr(producer, "C++") || strstr(row->name, "::") ||
                   (suffix && starts_with_any(suffix, cxx_suffixes))
               ? &cxx
               : &c;
}

const struct flags *flags_of(const struct profile *profile, uint32_t function)
{
    static const struct flags gcc = {"-O3 -march=native", "-O3 -ffast-math -march=native",
                                     "-fsingle-precision-constant", "-fcx-limited-range"};
    static const struct flags clang = {"-O3 -march=native", "-O3 -ffast-math -march=native", NULL,
                                       "-ffast-math"};
    static const struct flags intel = {"-O3 -xHost", "-O3 -xHost -fp-model=fast", NULL, NULL};
    static const struct flags nvidia = {"-O3 -fast", "-O3 -fast -Mfprelaxed", NULL, NULL};
    const char *producer = producer_of(profile, function);
    if (strstr(producer, "Intel(R)"))
        return &intel;
    if (starts_with(producer, "nv") || starts_with(producer, "PG"))
        return &nvidia;
    return strstr(producer, "clang") ? &clang : &gcc;
}

uint32_t program_of(const struct profile *profile, uint32_t function)
{
    struct tally programs = {0};
    uint32_t found = NONE;
    VEC_EACH (frame, profile->frames)
        if (frame->function == function) {
            tally_add(&programs, 0, frame->program, frame->self[METRIC_CPU]);
            found = frame->program;
        }
    uint32_t hottest = tally_greatest(&programs, 0).item;
    tally_deinit(&programs);
    return hottest != NONE ? hottest : found;
}

static const char *file_of(const struct program *program)
{
    return program->script ? program->script : program->path;
}

bool is_madagascars(const struct profile *profile, uint32_t program)
{
    if (program == NONE)
        return false;
    const struct program *row = &profile->programs.items[program];
    /* With source=, the build that ran lies in the cache. */
    return starts_with(row->name, "sf") &&
           (strstr(file_of(row), "/bin/sf") || (profile->build.has_source && !row->script));
}

bool is_installed(const struct profile *profile, uint32_t program)
{
    static const char *const system[] = {"/bin/", "/usr/bin/", "/sbin/", "/usr/sbin/", NULL};
    return is_madagascars(profile, program) ||
           (program != NONE && starts_with_any(file_of(&profile->programs.items[program]), system));
}

const char *edit_note(struct profile *profile, uint32_t function)
{
    uint32_t program = program_of(profile, function);
    if (!is_installed(profile, program))
        return "";
    return intern_format(
        &profile->strings,
        " %s is installed, so make any edit in a copy of its source, or tell its authors.",
        profile->programs.items[program].name);
}

bool can_tune(const struct profile *profile)
{
    return profile->build.jobs > 0 && profile->flows.count > 0;
}

static void offer(struct profile *profile, struct finding *finding, const char *arguments)
{
    if (!can_tune(profile))
        return;
    finding->message = intern_format(&profile->strings, "%s To try it:", finding->message);
    finding->command = intern_format(&profile->strings, "scons tune=1%s", arguments);
}

/* What lets tuning build a program again. */
static const char *source_argument(const struct profile *profile, uint32_t program)
{
    if (program != NONE && profile->programs.items[program].script)
        return "";
    return is_madagascars(profile, program) ? " source=$RSFSRC"
           : is_installed(profile, program) ? " source=DIR"
                                            : "";
}

void offer_tuning(struct profile *profile, uint32_t program, struct finding *finding)
{
    offer(profile, finding, source_argument(profile, program));
}

void offer_variables(struct profile *profile, struct finding *finding, const char *variables)
{
    /* SCons gives a Flow an environment of its own, to which Madagascar adds this one. */
    if (can_tune(profile) && !starts_with(variables, "OMP_NUM_THREADS="))
        finding->message =
            intern_format(&profile->strings, "%s Setting it in the shell does not reach a Flow.",
                          finding->message);
    offer(profile, finding, intern_format(&profile->strings, " try='%s'", variables));
}

void offer_flags(struct profile *profile, struct finding *finding, const char *flags, bool rounds)
{
    if (flags)
        offer(profile, finding,
              intern_format(&profile->strings, "%s%s try='%s'",
                            source_argument(profile, program_of(profile, finding->function)),
                            rounds ? " tolerance=1e-4" : "", flags));
}
