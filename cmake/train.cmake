# A script that runs WARPLOOM on a spread of small jobs, for profile.cmake. None is a case of the
# speed benchmark.
function(warploom)
  execute_process(COMMAND ${CMAKE_COMMAND} -E env WARPLOOM_ALONE=1 ${WARPLOOM} ${ARGN}
                  OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(GLOB_RECURSE old_counts ../*.gcda)
file(REMOVE_RECURSE ${old_counts} text)
string(JOIN + workloads gen:gemm:m=256,n=256,k=96 stream:op=triad,bytes=1MiB stream:op=copy,bytes=1MiB
       reuse:footprint=512KiB,passes=4 stencil:nx=512,ny=256 tensor_gemm:m=256,n=256,k=256
       gather:accesses=32Ki chase:footprint=64KiB,steps=256 banks:accesses=4Ki
       atomics:threads=16Ki,addresses=1024 alu:blocks=16,block=64,count=64,kernels=16)
# As a GPGPU-Sim config has them.
set(imported --set noc.packet_per_sector=yes --set noc.blocking=90 --set dram.channel_hash=poly
    --set sm.scheduler=lrr --set l1.serial_fills=yes)

warploom(gen --from ${workloads} -o text)
warploom(run text --gpu qv100 ${imported})
warploom(pack text -o trace.wlt)
warploom(run trace.wlt --gpu rtx3070 ${imported})
warploom(run trace.wlt --gpu qv100)
warploom(run ${workloads}+hopper_gemm:m=256,n=256,k=256 --gpu h100)
file(REMOVE_RECURSE text trace.wlt results.h5)
file(TOUCH trained)
