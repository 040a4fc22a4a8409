/* Building a program, from the cache if it is there. */
#ifndef HASHRACK_OPENCL_PROGRAM_H
#define HASHRACK_OPENCL_PROGRAM_H

#include "opencl/context.h"

/* A plugin's KERNELS, joined by the build. */
extern const char hr_kernel_source[];

/* Adds the language version, and USE_PTX (the generation, or 0), to `options`. A failure quotes the
 * compiler's log. */
hr_status ocl_program_build(const hr_call *call, const ocl_context *opened, const char *source,
                            const char *options, cl_program *out);

#endif
