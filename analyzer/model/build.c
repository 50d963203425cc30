#include "model/build.h"

double build_own_seconds(const struct build *build)
{
    double time = build->start_seconds;
    VEC_EACH (step, build->steps)
        time += step->timed ? build->flow_seconds : 0;
    return time;
}

void build_deinit(struct build *build)
{
    VEC_EACH (step, build->steps) {
        VEC_FREE(step->needs);
        VEC_FREE(step->trials);
    }
    VEC_FREE(build->steps);
    VEC_FREE(build->critical_path);
    map_deinit(&build->rebuilt);
    *build = (struct build){0};
}
