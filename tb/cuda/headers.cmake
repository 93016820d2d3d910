# Gathers the headers that CUDA programs include: those of include/, and the short ones made here.

set(folder ${PROJECT_BINARY_DIR}/include/tessera/cuda)

file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/include include/*.h)
foreach(name IN LISTS names)
  configure_file(include/${name} ${folder}/${name} COPYONLY)
endforeach()

# other_names(HEADER NAME...): each NAME only includes HEADER.
function(other_names header)
  foreach(name IN LISTS ARGN)
    file(CONFIGURE OUTPUT ${folder}/${name} CONTENT "#include <${header}>\n")
  endforeach()
endfunction()

other_names(cuda_runtime.h builtin_types.h cuda.h cuda_device_runtime_api.h cuda_profiler_api.h
            cuda_runtime_api.h device_atomic_functions.h device_functions.h
            device_launch_parameters.h driver_types.h math_functions.h vector_functions.h
            vector_types.h)
other_names(cuda_fp16.h cuda_fp16.hpp)
other_names(mma.h crt/mma.h)
other_names(cuda_pipeline.h cuda_pipeline_primitives.h)
other_names(cooperative_groups.h cooperative_groups/memcpy_async.h cooperative_groups/reduce.h)

# unsupported(WHAT NAME...): including NAME is an error that says so.
function(unsupported what)
  foreach(name IN LISTS ARGN)
    file(CONFIGURE OUTPUT ${folder}/${name}
         CONTENT "#error \"tessera-cc: ${what} is not supported (see docs/cuda.md)\"\n")
  endforeach()
endfunction()

unsupported(cuBLAS cublas.h cublas_api.h cublas_v2.h cublasLt.h cublasXt.h)
unsupported(cuDNN cudnn.h)
unsupported(cuFFT cufft.h)
unsupported(cuRAND curand.h curand_kernel.h)
unsupported(cuSOLVER cusolverDn.h)
unsupported(cuSPARSE cusparse.h cusparse_v2.h)
unsupported(CUB cub/cub.cuh)
unsupported(Thrust thrust/device_ptr.h thrust/device_vector.h thrust/host_vector.h)
unsupported(FP8 cuda_fp8.h)
unsupported(libcu++ cuda/atomic cuda/barrier cuda/pipeline cuda/std/type_traits)
