"""Compile each Triton kernel for sm_90, which needs no GPU, and print its name."""

import triton
from triton.backends.compiler import GPUTarget

from sonomap.embed.tsne.gpu import kernels as tsne
from sonomap.neighbors.gpu import kernels as search


def compile_kernel(kernel, argument_types, **constants):
    types = argument_types.split() + ["constexpr"] * len(constants)
    signature = dict(zip(kernel.arg_names, types, strict=True))
    source = triton.compiler.ASTSource(kernel, signature, constants)
    compiled = triton.compile(source, GPUTarget("cuda", 90, 32), {"num_warps": 8})
    assert compiled.asm["cubin"]
    print(compiled.name)


columns = {"COLUMN_COUNT": 128, "COLUMN_CHUNK": 64}
compile_kernel(
    search.compute_squared_distances, "*fp32 *i64 *i64 *fp32 i32", **columns, TILE_SIZE=32
)
for exact, points in ((False, "*fp16"), (True, "*fp32")):
    argument_types = f"{points} *fp32 *i64 *i64 *i32 i32 i32"
    compile_kernel(search.find_bin_minima, argument_types, **columns, BLOCK_SIZE=128, EXACT=exact)
compile_kernel(tsne.add_conditional_probabilities, "*fp32 *fp32 i32 fp32 fp32", PADDED_K=128)
for divergence in (False, True):
    argument_types = "*fp32 *i64 *i32 *fp32 *fp32 i32"
    compile_kernel(
        tsne.sum_edge_terms, argument_types, DIVERGENCE=divergence, BLOCK_SIZE=8, LANE_COUNT=32
    )
geometry = "i32 fp32 fp32 fp32 i32"
compile_kernel(tsne.spread_charges, f"*fp32 *i64 {geometry} i32", BLOCK_SIZE=32)
compile_kernel(tsne.interpolate_field, "*fp32 " * 4 + geometry, BLOCK_SIZE=32)
compile_kernel(tsne.update_positions, "*fp32 " * 6 + "i32" + " fp32" * 5, BLOCK_SIZE=1024)
