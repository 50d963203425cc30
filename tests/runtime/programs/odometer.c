/* Winds its own counters forward, to where hours of running would take them. */
#include "../../../runtime/format.h"
#include "cases.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/mman.h>

/* clang-format off */
COUNTED(often)
BURNER(long_running, 0.05)
/* clang-format on */

static int is_in_long_running(const struct sfp_node *node, uint64_t bias)
{
    uint64_t offset = SFP_OFFSET_OF(node->address) + bias - (uintptr_t)long_running;
    return SFP_MODULE_OF(node->address) == 1 && node->samples && offset < 128;
}

static void wind_forward(void)
{
    glob_t found;
    CHECK(glob("sfprof.data/*.sfp", 0, NULL, &found) == 0);
    char *file =
        mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE, MAP_SHARED, open(found.gl_pathv[0], O_RDWR), 0);
    const struct sfp_header *header = (void *)file;
    uint64_t bias = 0, added_ns = 200000000000;
    for (uint64_t at = header->header_size; at < header->used;) {
        struct sfp_chunk *chunk = (void *)(file + at);
        void *end = file + (at += chunk->size);
        if (chunk->kind == SFP_CHUNK_MODULE && chunk->owner == 1)
            bias = ((struct sfp_module *)(chunk + 1))->bias;
        for (struct sfp_arc *arc = (void *)(chunk + 1);
             chunk->kind == SFP_CHUNK_ARCS && (void *)arc < end; arc++)
            if (arc->count == 1000)
                arc->count += (UINT64_C(2) << 32) - 1500;
        for (struct sfp_node *node = (void *)(chunk + 1);
             chunk->kind == SFP_CHUNK_NODES && (void *)node < end; node++)
            if (is_in_long_running(node, bias)) {
                node->ns += added_ns;
                added_ns = 0;
            }
    }
    CHECK(added_ns == 0);
}

int main(void)
{
    for (volatile int round = 0; round < 2; round++) {
        TIMES(1000)
        often();
        long_running();
        if (round == 0)
            wind_forward();
    }
    return 0;
}
