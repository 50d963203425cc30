// A method with a long name, whose time goes to a template of the standard library.
#include "../support/burn.h"

#include <algorithm>
#include <vector>

namespace reverse_time_migration_in_acoustic_media
{
template <typename Sample> struct WavefieldPropagatorWithAbsorbingBoundaries {
    KEPT void advance(std::vector<Sample> &field, int unused_number_of_steps);
};

template <typename Sample>
void WavefieldPropagatorWithAbsorbingBoundaries<Sample>::advance(std::vector<Sample> &field, int)
{
    REPEAT_FOR(0.2, std::sort(field.begin(), field.end()));
}
} // namespace reverse_time_migration_in_acoustic_media

int main()
{
    using namespace reverse_time_migration_in_acoustic_media;
    std::vector<float> field(20000);
    WavefieldPropagatorWithAbsorbingBoundaries<float>().advance(field, 1);
    return 0;
}
