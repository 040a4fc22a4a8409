/* Preloaded, it hides double precision from every OpenCL device. */
#include "opencl/status.h"

#include <dlfcn.h>
#include <string.h>

__attribute__((visibility("default"))) cl_int
clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                void *param_value, size_t *param_value_size_ret)
{
    __typeof__(clGetDeviceInfo) *real = NULL;
    *(void **)&real = dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "clGetDeviceInfo");
    const cl_int code =
        real(device, param_name, param_value_size, param_value, param_value_size_ret);
    char *name = code == CL_SUCCESS && param_name == CL_DEVICE_EXTENSIONS && param_value
                     ? strstr(param_value, "cl_khr_fp64")
                     : NULL;
    if (name)
        name[0] = '_';
    return code;
}
