# The programs that scripts/bench times. They find CUDA by LD_LIBRARY_PATH.
set(CMAKE_SKIP_BUILD_RPATH ON)

add_executable(malloc-pairs malloc_pairs.c)
target_compile_options(malloc-pairs PRIVATE -fno-builtin)
target_link_libraries(malloc-pairs sim_cuda)

add_executable(kernel-launches kernel_launches.c)
target_link_libraries(kernel-launches sim_cuda ${CMAKE_DL_LIBS})

add_library(registrations MODULE registrations.c)
set_target_properties(registrations PROPERTIES PREFIX "")
target_link_libraries(registrations sim_cuda Threads::Threads)

add_executable(churn churn.c)
target_compile_options(churn PRIVATE -g -fno-builtin)
target_link_libraries(churn sim_cuda Threads::Threads)
