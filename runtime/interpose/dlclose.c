/* A library's addresses may pass to another the moment that it is unmapped.
 * dlopen is left alone: it searches from its caller's $ORIGIN. */
#include "interpose/next.h"
#include "process.h"
#include "record/arcs.h"
#include "record/modules.h"
#include "record/store.h"

DECLARE_NEXT(dlclose)

EXPORT int dlclose(void *library)
{
    if (!process_start())
        return NEXT(dlclose)(library);
    const struct sfp_header *recording = store_header;
    modules_begin_unload();
    ADD(arcs_diversions, ARCS_UNLOADING);
    int result = NEXT(dlclose)(library);
    /* If a destructor forked, the child started afresh. */
    if (recording == store_header && process_is_recording()) {
        uint64_t mask = signals_block();
        modules_end_unload();
        ADD(arcs_diversions, -ARCS_UNLOADING);
        signals_restore(mask);
    }
    return result;
}
