/* Holds AVX-512 instructions before a tail call, and jumps over them, so any processor will do. */
#include "../../support/burn.h"

volatile int notes;

KEPT void note(void)
{
    notes++;
}

KEPT void wide(void)
{
    __asm__ volatile("jmp 1f;"
                     "vcmpps $14, 64(%rax,%rbx,4), %ymm1, %k1;"
                     "kmovd %k1, %eax;"
                     "vpternlogd $255, %ymm20, %ymm20, %ymm20;"
                     "vfmadd231ps {rn-sae}, %zmm1, %zmm2, %zmm3;"
                     "vpermb 4096(%rip), %zmm1, %zmm2{%k1}{z};"
                     "vdpbf16ps %zmm1, %zmm2, %zmm3;"
                     "vptestnmb %ymm16, %ymm16, %k0;"
                     "1:");
    note();
}

int main(void)
{
    for (int i = 0; i < 100; i++)
        wide();
    return 0;
}
