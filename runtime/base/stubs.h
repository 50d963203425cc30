/* The entry points that stand in for the bodies of OpenMP tasks: see sample/origins.h. Assembly
 * includes this too. */
#ifndef SFPROF_STUBS_H
#define SFPROF_STUBS_H

#define MACHINE_TASK_STUBS 2048
#define MACHINE_TASK_STUB_BYTES 16

#ifndef __ASSEMBLER__
extern const char machine_task_stubs[MACHINE_TASK_STUBS][MACHINE_TASK_STUB_BYTES];
#endif

#endif
