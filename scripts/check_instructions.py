#!/usr/bin/env python3
"""Fails if an enclave holds an instruction that SGX forbids: check_instructions.py MODE FILE.

Only hardware would fault on one, so nothing but this check finds it before then.
"""

import re
import subprocess
import sys

# Intel SDM volume 3D, "Illegal Instructions". RDTSC(P) is legal only on some SGX processors.
ILLEGAL = re.compile(
    r"cpuid|getsec|rdpmc|rdtscp?|sgdt|sidt|sldt|str|vmcall|vmfunc|sys(call|enter)|into?|"
    r"(in|out)(s[bwl]?)?|l(call|jmp|ret[lqw]?)|iret[lqw]?|l[defgs]s|smsw"
)

# Functions that may hold one, and why they never run on hardware.
NEVER_RUN = {
    # IPP's CPU detection and timers, all in one object file. sk_crypto_start gives IPP its
    # features with ippCPUID_NOCHECK, and nothing asks it for cache sizes or clock ticks.
    "cpGetReg",
    "cp_is_avx_extension",
    "cp_is_avx512_extension",
    "cpGetCacheSize",
    "cp_get_pentium_counter",
    "cpStartTsc",
    "cpStopTsc",
    "cpStartTscp",
    "cpStopTscp",
}
# IPP's multiplication has tables of offsets among its code: two by name, three past a function.
TABLES = {
    f"{function}.LEnd_{function}" for function in ("mred_16", "mul_16x16", "sqr16_triangle")
} | {"mla_lxl_short", "mred8x_start"}
# The simulator's stand-in for a heap that grows (platform/sim_heap.c). HW does not link it.
SIMULATION_ONLY = {"sim_system_call"}


def illegal_instructions(listing: str) -> set[tuple[str, str]]:
    found = set()
    function = "?"
    for line in listing.splitlines():
        if label := re.fullmatch(r"[0-9a-f]+ <(.+)>:", line):
            function = label[1] if label[1] in TABLES else label[1].split(".")[0]
        elif instruction := re.match(r"\s*[0-9a-f]+:\t(?:rep\w* |rex\S* )*(\w+)", line):
            if ILLEGAL.fullmatch(instruction[1]):
                found.add((function, instruction[1]))
    return found


def main() -> None:
    mode, enclave = sys.argv[1:]
    allowed = NEVER_RUN | TABLES | (SIMULATION_ONLY if mode == "SIM" else set())
    command = ["objdump", "--disassemble", "--no-show-raw-insn", enclave]
    listing = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    faults = sorted(fault for fault in illegal_instructions(listing) if fault[0] not in allowed)
    if faults:
        sys.exit("\n".join(f"{enclave}: {f} holds {i}, illegal in an enclave" for f, i in faults))


if __name__ == "__main__":
    main()
