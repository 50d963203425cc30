/* Findings about time in numerical libraries, placed on the user's calling line. */
#include "findings/calls.h"
#include "findings/kinds.h"
#include "model/libraries.h"

#define LIBM_SHARE 0.20
#define COMPLEX_SHARE 0.10
#define BLAS_SHARE 0.15
#define FFT_SHARE 0.25
/* For planning, and for the transforms of awkward lengths. */
#define FFT_WASTE_SHARE 0.10

static bool in_libm(const struct function *function)
{
    return is_libm(function->module);
}

static bool takes_double(const char *name)
{
    static const char *const roots[] = {"sin",   "cos",   "tan",  "asin", "acos", "atan",
                                        "exp",   "log",   "pow",  "sqrt", "cbrt", "hypot",
                                        "erf",   "floor", "ceil", "fmod", "cexp", "cabs",
                                        "csqrt", "cpow",  "clog", "csin", "ccos", NULL};
    return starts_with_any(name, roots) && (!ends_with(name, "f") || strcmp(name, "erf") == 0) &&
           (!ends_with(name, "l") || strcmp(name, "ceil") == 0);
}

/* The double-precision function that the hottest line calls most among floats, or NULL. */
static const char *widened_call(const struct profile *profile, const struct calls *calls)
{
    AUTO_TALLY widened = {0};
    VEC_EACH (sum, calls->saving.sums) {
        const struct frame *caller = &profile->frames.items[calls->caller[sum->item]];
        const struct frame *entry = &profile->frames.items[calls->outermost[sum->item]];
        uint32_t callee = entry->function;
        if (caller->function == calls->place.group && caller->line == calls->place.item &&
            entry->parent != NONE && profile->frames.items[entry->parent].widens_float &&
            takes_double(profile->functions.items[callee].name))
            tally_add(&widened, 0, callee, sum->seconds);
    }
    uint32_t most = tally_greatest(&widened, 0).item;
    return most == NONE ? NULL : profile->functions.items[most].name;
}

static const char *libm_advice(struct profile *profile, const struct calls *calls)
{
    static const char *const real[] = {"cos", "cbrt", "ceil", NULL};
    const char *wide = widened_call(profile, calls);
    /* glibc's float versions of the complex functions are often no faster. */
    if (wide == NULL || (*wide == 'c' && !starts_with_any(wide, real)))
        return "Move calls whose arguments do not change out of the loop, or keep their results in "
               "a table";
    const struct dialect *dialect = dialect_of(profile, calls->place.group);
    const char *edit =
        dialect->generic_maths
            ? dialect->single
            : intern_format(&profile->strings, "call %sf, with float constants", wide);
    return intern_format(
        &profile->strings,
        "It calls the double-precision %s among single-precision code: compute the "
        "values once, or %s, and measure it",
        wide, edit);
}

void find_libm(struct profile *profile)
{
    AUTO_CALLS calls = find_calls(profile, in_libm);
    struct sum place = calls.place;
    if (stands_out(profile, calls.seconds, LIBM_SHARE))
        add_finding(profile, "libm", place.group, &calls.saving,
                    "%.0f%% of the CPU time is in the maths library, and %.0f%% under %s, mostly "
                    "in %s. %s.%s",
                    cpu_percent(profile, calls.seconds), cpu_percent(profile, place.seconds),
                    place_name(profile, place.group, place.item), brief_name(profile, calls.callee),
                    libm_advice(profile, &calls), edit_note(profile, place.group));
}

static bool is_complex_helper(const struct function *function)
{
    static const char *const names[] = {"__mulsc3", "__muldc3", "__divsc3", "__divdc3", NULL};
    return starts_with_any(function->name, names);
}

void find_complex_arithmetic(struct profile *profile)
{
    AUTO_CALLS calls = find_calls(profile, is_complex_helper);
    struct sum place = calls.place;
    if (!stands_out(profile, calls.seconds, COMPLEX_SHARE))
        return;
    const char *flag = flags_of(profile, place.group)->plain_complex;
    if (flag == NULL)
        return;
    struct finding *finding = add_finding(
        profile, "complex-arithmetic", place.group, &calls.saving,
        "%.0f%% of the CPU time is in the compiler's routines for complex products and quotients, "
        "most of it in %s under %s. With %s they are computed in line, without guards against "
        "overflow, so check the output.",
        cpu_percent(profile, calls.seconds), brief_name(profile, calls.callee),
        place_name(profile, place.group, place.item), flag);
    offer_flags(profile, finding, flag, true);
}

/* A routine of BLAS on matrices. */
static bool is_matrix_routine(const struct function *function)
{
    static const char *const routines[] = {"gemm", "gemv", "symm", "symv", "syrk", "hemm", "hemv",
                                           "herk", "trmm", "trmv", "trsm", "trsv", NULL};
    const char *name =
        function->name + (starts_with(function->name, "cblas_") ? strlen("cblas_") : 0);
    return *name && strchr("sdcz", *name) && starts_with_any(name + 1, routines) &&
           (name[5] == '\0' || strcmp(name + 5, "_") == 0);
}

/* A tuned BLAS works in kernels of other names, and the reference one in the routine itself. */
static bool is_untuned_routine(const struct function *function)
{
    return is_matrix_routine(function) &&
           2 * function->self[METRIC_CPU] > function->total[METRIC_CPU];
}

void find_reference_blas(struct profile *profile)
{
    AUTO_CALLS calls = find_calls(profile, is_untuned_routine);
    if (stands_out(profile, calls.seconds, BLAS_SHARE))
        add_finding(
            profile, "reference-blas", calls.place.group, &calls.saving,
            "%.0f%% of the CPU time is in an untuned BLAS, most of it in %s under %s. Link or "
            "load OpenBLAS, BLIS or MKL in its place. They round differently.",
            cpu_percent(profile, calls.seconds), place_name(profile, calls.callee, NONE),
            place_name(profile, calls.place.group, calls.place.item));
}

static bool is_fftw(const struct function *function)
{
    static const char *const prefixes[] = {"fftw_", "fftwf_", "fftwl_", "dfftw_", "sfftw_", NULL};
    return starts_with(function->module, "libfftw") || starts_with_any(function->name, prefixes);
}

static bool makes_plan(const struct function *function)
{
    return is_fftw(function) &&
           (strstr(function->name, "_plan_") || strstr(function->name, "_mkapiplan") ||
            ends_with(function->name, "_destroy_plan"));
}

static bool is_fft(const struct function *function)
{
    return is_fftw(function) || starts_with(function->name, "kiss_fft") ||
           starts_with(function->name, "kf_");
}

/* The code that KISS FFT and FFTW keep for large prime factors. */
static bool is_for_primes(const struct function *function)
{
    static const char *const files[] = {"rader.c",      "bluestein.c", "generic.c",
                                        "dftw-generic", "dht-rader.c", NULL};
    return starts_with(function->name, "kf_bfly_generic") ||
           (is_fftw(function) && function->file &&
            starts_with_any(base_name(function->file), files));
}

void find_ffts(struct profile *profile)
{
    AUTO_CALLS all = find_calls(profile, is_fft);
    if (!stands_out(profile, all.seconds, FFT_WASTE_SHARE))
        return;
    AUTO_CALLS plans = find_calls(profile, makes_plan);
    AUTO_CALLS primes = find_calls(profile, is_for_primes);
    if (stands_out(profile, plans.seconds, FFT_WASTE_SHARE))
        add_finding(
            profile, "fft-plans", plans.place.group, &plans.saving,
            "%.0f%% of the CPU time goes to making FFTW's plans, most of it under %s. Make each "
            "plan once, and use it again through the execute functions that take arrays. If it "
            "is made only once, plan with FFTW_ESTIMATE, or keep FFTW's wisdom in a file.%s",
            cpu_percent(profile, plans.seconds),
            place_name(profile, plans.place.group, plans.place.item),
            edit_note(profile, plans.place.group));

    AUTO_TALLY saving = {0};
    AUTO_TALLY places = {0};
    VEC_EACH (sum, all.saving.sums) {
        const struct frame *caller = &profile->frames.items[all.caller[sum->item]];
        if (plans.outermost[sum->item] != NONE)
            continue;
        tally_add(&saving, SAVED_IN_FRAME, sum->item, sum->seconds);
        tally_add(&places, caller->function, caller->line, sum->seconds);
    }
    struct sum most = tally_greatest(&places, NONE);
    double time = tally_total(&places);
    if (stands_out(profile, primes.seconds, FFT_WASTE_SHARE) && time > 0)
        add_finding(
            profile, "fft-length", most.group, &saving,
            "%.0f%% of the CPU time is in FFTs, most of it under %s, and %.0f%% in their code for "
            "large prime factors. Pad the data to a length whose only factors are 2, 3 and 5.",
            cpu_percent(profile, time), place_name(profile, most.group, most.item),
            cpu_percent(profile, primes.seconds));
    else if (stands_out(profile, time, FFT_SHARE))
        add_finding(
            profile, "fft", most.group, &saving,
            "%.0f%% of the CPU time is in FFTs, most of it under %s. Their lengths are not "
            "recorded: check that the only factors are 2, 3 and 5, and that they are padded no "
            "more than needed.%s",
            cpu_percent(profile, time), place_name(profile, most.group, most.item),
            is_installed(profile, program_of(profile, most.group))
                ? ""
                : " Transforms of real data, and those in single precision, do about half the "
                  "work.");
}
