#!/usr/bin/env python3
"""Remakes the fixtures in this folder with samtools and libhtscodecs, so that the readers meet another's writer.

The BAM and the CRAM files hold the records of cases.sam. Each line of cram_codecs.txt is a block method, the size and
CRC-32 of some made-up data, and that data compressed, in hex.
"""

import ctypes
import ctypes.util
import random
import subprocess
import zlib
from pathlib import Path

HERE = Path(__file__).parent
FORMATS = {
    "cases.bam": "bam",
    "cases.3.0.cram": "cram,version=3.0,no_ref",
    "cases.3.1.cram": "cram,version=3.1,no_ref,multi_seq_per_slice",
}
# Order 1, 32 lanes (bzip2 for the arithmetic coder), stripes, no coding, run lengths and packing, alone and together.
FLAGS = [0, 1, 4, 5, 8, 9, 32, 64, 65, 68, 128, 129, 193, 197]
METHODS = {4: ("rans_compress", [0, 1]), 5: ("rans_compress_4x16", FLAGS), 6: ("arith_compress", FLAGS)}


def compress(function: str, data: bytes, flags: int) -> bytes:
    call = getattr(ctypes.CDLL(ctypes.util.find_library("htscodecs")), function)
    call.restype = ctypes.c_void_p
    size = ctypes.c_uint()
    return ctypes.string_at(call(data, len(data), ctypes.byref(size), flags), size.value)


def main() -> None:
    for name, options in FORMATS.items():
        subprocess.run(["samtools", "view", "--no-PG", "-O", options, "-o", name, "cases.sam"], cwd=HERE, check=True)
    rng = random.Random(1)
    with (HERE / "cram_codecs.txt").open("w") as out:
        for method, (function, flag_sets) in METHODS.items():
            for flags in flag_sets:
                # A table of 40 symbols is large enough to be compressed itself. Long runs make run lengths pay.
                symbols = [0, 1, 2, 3, *range(65, 101)][: 40 if flags == 1 else rng.choice([2, 4, 9])]
                data = b"".join(bytes([rng.choice(symbols)]) * rng.choice([1, 2, 30]) for _ in range(500))
                data = data[: 5003 if flags & 64 else 1503]
                print(method, len(data), zlib.crc32(data), compress(function, data, flags).hex(), file=out)


if __name__ == "__main__":
    main()
