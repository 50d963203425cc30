#include "roofline/loads.h"

/* In assembly, so that no compiler or flag changes what is measured. \r is each of twelve
 * registers, and 14 and 15 are the operands. All hold zero. */
#define EACH(text) ".irp r,0,1,2,3,4,5,6,7,8,9,10,11\n" text "\n.endr\n"
#define TURNS(first, second, last)                                                                 \
    __asm__ volatile(".irp r,0,1,2,3,4,5,6,7,8,9,10,11,12,14,15\n"                                 \
                     "xorps %%xmm\\r, %%xmm\\r\n.endr\n"                                           \
                     ".p2align 6\n1:\n" EACH(first "\n" second) "dec %0\njnz 1b\n" last            \
                     : "+r"(turns)                                                                 \
                     :                                                                             \
                     : "cc", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7",       \
                       "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm14", "xmm15")
#define THREE(name, kind, target) name " %%" kind "14, %%" kind "15, %%" kind target
#define WITH_AVX(suffix, kind)                                                                     \
    if (!fused)                                                                                    \
        TURNS(THREE("vmul" suffix, kind, "\\r"), THREE("vadd" suffix, kind, "12"), "vzeroupper");  \
    else if (mixed)                                                                                \
        TURNS(THREE("vfmadd231" suffix, kind, "\\r"), THREE("vadd" suffix, kind, "12"),            \
              "vzeroupper");                                                                       \
    else                                                                                           \
        TURNS(THREE("vfmadd231" suffix, kind, "\\r") "\n.endr\n"                                   \
                                                     ".irp r,0,1,2,3,4,5,6,7,8,9,10,11",           \
              THREE("vfmadd231" suffix, kind, "\\r"), "vzeroupper")

uint32_t load_widths(void)
{
    return __builtin_cpu_supports("avx512f") ? 4 : __builtin_cpu_supports("avx") ? 3 : 2;
}

double load_arithmetic(uint32_t width, bool mixed, uint64_t turns)
{
    bool fused = __builtin_cpu_supports("fma");
    if (!__builtin_cpu_supports("avx")) {
        TURNS("mulps %%xmm14, %%xmm\\r", "addps %%xmm15, %%xmm\\r", "");
        return 1;
    }
    if (width == 0) {
        WITH_AVX("ss", "xmm");
    } else if (width == 1) {
        WITH_AVX("ps", "xmm");
    } else if (width == 2) {
        WITH_AVX("ps", "ymm");
    } else {
        WITH_AVX("ps", "zmm");
    }
    return !fused ? 1 : mixed ? 1.5 : 2;
}

#define ACCESSES(last)                                                                             \
    __asm__ volatile(".p2align 6\n1:\n.irp r,0,1,2,3,4,5,6,7\nmovss 4*\\r(%1), %%xmm0\n" last      \
                     "\n.endr\ndec %0\njnz 1b"                                                     \
                     : "+r"(turns)                                                                 \
                     : "r"(data)                                                                   \
                     : "cc", "xmm0", "xmm1", "rax", "rcx", "memory")

void load_accesses(bool mixed, uint64_t turns)
{
    _Alignas(64) float data[48] = {0};
    if (mixed)
        ACCESSES("movl 64+4*\\r(%1), %%eax\nmovl 128+4*\\r(%1), %%ecx");
    else
        ACCESSES("movss 64+4*\\r(%1), %%xmm1\nmovss %%xmm0, 128+4*\\r(%1)");
}

#define TRIAD(name, bytes, extension)                                                              \
    __attribute__((target(extension))) static void name(float *a, const float *b, const float *c,  \
                                                        size_t length)                             \
    {                                                                                              \
        typedef float vector __attribute__((vector_size(bytes), may_alias));                       \
        vector *x = (vector *)a;                                                                   \
        const vector *y = (const vector *)b;                                                       \
        const vector *z = (const vector *)c;                                                       \
        for (const float *end = a + length; (float *)x < end; x += 4, y += 4, z += 4) {            \
            x[0] = y[0] + 3 * z[0];                                                                \
            x[1] = y[1] + 3 * z[1];                                                                \
            x[2] = y[2] + 3 * z[2];                                                                \
            x[3] = y[3] + 3 * z[3];                                                                \
        }                                                                                          \
    }

TRIAD(triad_16, 16, "sse2")
TRIAD(triad_32, 32, "avx")
TRIAD(triad_64, 64, "avx512f")

void load_triad(uint32_t width, float *a, const float *b, const float *c, size_t length)
{
    (width == 3 ? triad_64 : width == 2 ? triad_32 : triad_16)(a, b, c, length);
    __asm__ volatile("" : : "r"(a) : "memory");
}
