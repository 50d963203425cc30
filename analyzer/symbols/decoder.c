#include "symbols/decoder.h"

#include "base/memory.h"

#include <dlfcn.h>
#include <stdio.h>

#define FUNCTION(library, name) ((__typeof__(name) *)allocated(dlsym(library, #name)))

const struct decoder *decoder_get(void)
{
    static struct decoder decoder;
    if (decoder.next)
        return &decoder;
    AUTO_FREE char *name = format_text("libcapstone.so.%d", CS_API_MAJOR);
    void *library = dlopen(name, RTLD_LAZY);
    if (library == NULL ||
        FUNCTION(library, cs_open)(CS_ARCH_X86, CS_MODE_64, &decoder.handle) != CS_ERR_OK) {
        fprintf(stderr, "sfprof: %s; install Capstone\n", library ? "no x86 decoder" : dlerror());
        exit(EXIT_FAILURE);
    }
    FUNCTION(library, cs_option)(decoder.handle, CS_OPT_DETAIL, CS_OPT_ON);
    decoder.instruction = allocated(FUNCTION(library, cs_malloc)(decoder.handle));
    decoder.registers = FUNCTION(library, cs_regs_access);
    decoder.next = FUNCTION(library, cs_disasm_iter);
    return &decoder;
}
