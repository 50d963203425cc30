/* Replaces the files of a record that has ended by packs. */
#ifndef SFPROF_RECORDING_PACKING_H
#define SFPROF_RECORDING_PACKING_H

#include "recording/recording.h"

/* A file is removed only once its pack is in place. What cannot be packed stays as it is: the file
 * of a process that may still run, a large one, or any on a full disk. The record itself is packed
 * as it is given, in place of its file. Gives whether it was. */
bool pack_record(const char *folder, const struct record *record);

#endif
