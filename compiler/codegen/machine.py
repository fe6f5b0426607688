"""The CPU that code is for, and LLVM: it makes object code, and links that into this process."""

import os
from functools import cache
from typing import Any, NamedTuple

import llvmlite
import llvmlite.binding as llvm

from fxreel.compiler.recipes import CPU
from fxreel.errors import InputError

# LLVM aborts on a name that it does not know. With each is the last feature that it adds.
_CPUS = {
    "x86-64": "sse2",
    "x86-64-v2": "sse4.2",
    "x86-64-v3": "avx2",
    "x86-64-v4": "avx512vl",
    "nehalem": "sse4.2",
    "sandybridge": "avx",
    "haswell": "avx2",
    "skylake": "avx2",
    "skylake-avx512": "avx512vl",
    "znver2": "sse4a",
    "znver3": "vaes",
    "generic": "neon",
}


class Target(NamedTuple):
    triple: str
    cpu: str
    features: str
    version: str  # of llvmlite
    convention: str = "win64cc" if os.name == "nt" else "ccc"  # of calls

    @property
    def is_x86(self) -> bool:
        return self.triple.startswith("x86_64")

    @property
    def can_round(self) -> bool:
        """Before SSE4.1, LLVM would call the C library, which kernels are not linked with."""
        return "-sse4.1" not in self.features if self.features else self.cpu != "x86-64"


@cache
def _host() -> tuple[str, Any]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    llvm.set_option("fxreel", "-enable-misched=false")  # it would undo `Builder.interleaved`
    # A large frame's stack probe overwrites r11, which may be live if the prologue is moved down.
    llvm.set_option("fxreel", "-enable-shrink-wrap=false")
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features()


@cache
def _target(name: str) -> Target:
    own, features = _host()
    # MCJIT does not link COFF, and for Windows LLVM would probe the stack by a call to a library.
    triple = "x86_64-unknown-linux-gnu" if os.name == "nt" else llvm.get_process_triple()
    if name in ("", own):
        return Target(triple, own, features.flatten(), llvmlite.__version__)
    if name not in (usable := [each for each, needs in _CPUS.items() if features.get(needs)]):
        raise InputError(f"{CPU}={name}: this machine can run {', '.join({*usable, own})}")
    return Target(triple, name, "", llvmlite.__version__)


def target() -> Target:
    return _target(os.environ.get(CPU, "").strip().lower())


def _machine(target: Target) -> Any:
    _host()
    return llvm.Target.from_triple(target.triple).create_target_machine(
        target.cpu, target.features, opt=2, reloc="pic", codemodel="small", jit=True
    )


_kept_machine = cache(_machine)


def object_code(text: str, target: Target) -> bytes:
    """The IR comes optimised, so LLVM only tidies the branches, and selects instructions."""
    machine = _kept_machine(target)
    with llvm.create_context() as context, llvm.parse_assembly(text, context) as module:
        module.triple, module.data_layout = target.triple, str(machine.target_data)
        module.verify()
        passes = llvm.create_new_module_pass_manager()
        passes.add_aggressive_dce_pass()
        passes.add_simplify_cfg_pass()
        passes.run(
            module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(0))
        )
        return bytes(machine.emit_object(module))


@cache
def _engine() -> Any:
    """llvmlite's memory manager keeps a kernel's constants near its code."""
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine(_target("")), use_lmm=True)


def linked(code: bytes, symbol: str) -> int:
    """Return the function's address. It stays for as long as the process."""
    _engine().add_object_file(llvm.ObjectFileRef.from_data(code))
    _engine().finalize_object()
    return int(_engine().get_function_address(symbol))
