#!/bin/bash
# Profiles the workloads of probes.tsv and kernels.tsv on a Hopper GPU, and leaves its clocks alone.
# Needs nvcc and ncu. Name the folder after the GPU's preset, for the benchmark to find it.
set -euo pipefail

here=$(dirname "$(readlink -f "$0")")
folder=${1:?usage: hardware/measure.sh hardware/PRESET}
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

TIMES=gpc__cycles_elapsed.max,gpu__time_duration.sum
COUNTS=sm__cycles_active.avg,smsp__inst_executed.sum,sm__maximum_warps_per_active_cycle_pct
COUNTS+=,l1tex__data_pipe_lsu_wavefronts_mem_shared.sum
COUNTS+=,l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum
COUNTS+=,l1tex__t_sectors_pipe_lsu_mem_global_op_ld_lookup_hit.sum
COUNTS+=,lts__t_sectors_srcunit_tex_op_read.sum,lts__t_sectors_srcunit_tex_op_write.sum
COUNTS+=,lts__t_sectors_srcunit_ltcfabric.sum,dram__sectors_read.sum,dram__sectors_write.sum
CLOCKS=lts__cycles_elapsed.avg.per_second,dram__cycles_elapsed.avg.per_second

# profile METRICS COMMAND...: the raw page, less the columns that describe the host or the device.
profile() {
    ncu --csv --page raw --print-units base --clock-control none --profile-from-start off \
        --log-file "$scratch/export.csv" --metrics "$@"
    awk -F '","' -v wanted=",ID,Kernel Name,Block Size,Grid Size,$1," '
        !sub(/^"/, "") { next }
        { sub(/"$/, "") }
        $1 == "ID" { for (i = 1; i <= NF; i++) is_kept[i] = index(wanted, "," $i ",") }
        { for (i = 1; i <= NF; i++) if (is_kept[i]) printf "%s\"%s\"", (i > 1 ? "," : ""), $i
          print "" }' "$scratch/export.csv"
}

printf '%s\0' "$here"/cuda/*.cu | (cd "$scratch" &&
    xargs -0 -n 1 -P "$(nproc)" nvcc -O3 -std=c++20 -gencode=arch=compute_90a,code=sm_90a -c)
nvcc -arch=sm_90 "$scratch"/*.o -lcuda -o "$scratch/workloads"

mapfile -t probes < <(awk -F '\t' 'NR > 1 { print $3 "=" $4; print $3 "=" $5 }' "$here/probes.tsv")
mapfile -t kernels < <(awk -F '\t' 'NR > 1 { print $1 }' "$here/kernels.tsv")
mkdir -p "$folder"
profile "$TIMES" "$scratch/workloads" "${probes[@]}" >"$folder/probes.csv"
profile "$TIMES,$COUNTS,$CLOCKS" "$scratch/workloads" "${kernels[@]}" >"$folder/kernels.csv"
