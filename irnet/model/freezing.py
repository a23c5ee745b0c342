"""Serialise a user's rule by value, with everything that it reads.

That is its globals, closures and defaults, and the same for each function, class and module of the
user's that it reaches. The standard library and installed packages are stored by reference.
"""

import builtins
import dis
import importlib
import io
import pickle
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from types import CellType, CodeType, FunctionType, LazyImportType, ModuleType
from typing import Any, NamedTuple

import cloudpickle
from cloudpickle.cloudpickle import _dynamic_class_reduce

from irnet.model.functions import get_names, walk_code

_STDLIB_DIRECTORY = sysconfig.get_path("stdlib")
_LRU_CACHE_TYPE = type(lru_cache(len))


class FrozenFunction(NamedTuple):
    """A private copy of a function and its helpers, and the packages whose objects they hold."""

    functions: tuple[FunctionType, ...]  # the function itself comes first
    packages: frozenset[str]  # every component of the module name of each object's type


def freeze_function(function: FunctionType) -> bytes:
    """Serialise `function`. Equal bytes mean equal code, and equal values of all that it reads."""
    # A module contributes the attributes that any reached code names, and they reach more code.
    names: frozenset[str] = frozenset()
    while True:
        buffer = io.BytesIO()
        pickler = _FreezingPickler(buffer, function, names)
        pickler.dump(function)
        if (reached := names.union(*map(get_names, pickler.functions))) == names:
            pickler.dump((tuple(pickler.functions), sorted(pickler.packages)))
            return buffer.getvalue()
        names = reached


def thaw_function(serialised: bytes) -> FrozenFunction:
    """Rebuild what `freeze_function` stored. It shares no user's object with the original."""
    unpickler = pickle.Unpickler(io.BytesIO(serialised))
    unpickler.load()
    functions, packages = unpickler.load()
    return FrozenFunction(functions, frozenset(packages))


class _FreezingPickler(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO, root: FunctionType, names: frozenset[str]) -> None:
        super().__init__(file)
        self._root, self._names = root, names
        self.functions: list[FunctionType] = []
        self.packages: set[str] = set()

    def reducer_override(self, value: Any) -> Any:
        self.packages.update(type(value).__module__.split("."))
        if isinstance(value, FunctionType):
            if value is self._root or self._is_user_module(value.__globals__.get("__name__")):
                return self._reduce_function(value)
        elif isinstance(value, ModuleType):
            if self._is_user_module(value.__name__):
                return self._reduce_module(value)
        elif isinstance(value, type):
            if self._is_user_module(value.__module__):
                # Without its tracking id, cloudpickle builds a new class instead of reusing this.
                create, (*arguments, _tracking_id, extra), *state = _dynamic_class_reduce(value)
                return create, (*arguments, None, extra), *state
        elif isinstance(value, _LRU_CACHE_TYPE) and self._is_user_module(value.__module__):
            return _add_cache, (value.__wrapped__, value.cache_parameters())
        elif type(value).__module__.startswith("numba.") and hasattr(value, "py_func"):
            return _return_argument, (value.py_func,)
        return super().reducer_override(value)

    def _is_user_module(self, name: str | None) -> bool:
        package = (name or "__main__").partition(".")[0]
        if package == "irnet":
            return name == "irnet.model.named_rules"
        if package in sys.stdlib_module_names and not _shadows_stdlib(package):
            return False
        if package == (self._root.__module__ or "").partition(".")[0]:
            return True
        file = getattr(sys.modules.get(name or ""), "__file__", None) or ""
        return not {"site-packages", "dist-packages"} & set(Path(file).parts)

    def _reduce_function(self, function: FunctionType) -> Any:
        self.functions.append(function)
        code, scope = function.__code__, function.__globals__
        global_names = sorted(_find_global_names(code) & scope.keys())
        state = {
            "globals": {name: _resolve_lazy_import(scope[name]) for name in global_names},
            "cells": [cell.cell_contents for cell in function.__closure__ or ()],
            "imports": dict(self._find_imports(function)),
            "attributes": {
                "__defaults__": function.__defaults__,
                "__kwdefaults__": function.__kwdefaults__,
                "__name__": function.__name__,
                **vars(function),
            },
        }
        arguments = (code, code.co_filename, function.__module__)
        return _create_function, arguments, state, None, None, _set_function_state

    def _reduce_module(self, module: ModuleType) -> Any:
        names = sorted(self._names & vars(module).keys() - {"__builtins__", "__loader__"})
        attributes = {name: _resolve_lazy_import(vars(module)[name]) for name in names}
        return ModuleType, (module.__name__,), attributes

    def _find_imports(self, function: FunctionType) -> Iterator[tuple[str, ModuleType]]:
        """Import the user's modules that the body of `function` imports, and yield them."""
        for code in walk_code(function.__code__):
            instructions = [i for i in dis.get_instructions(code) if i.opname != "EXTENDED_ARG"]
            for index, instruction in enumerate(instructions):
                if instruction.opname == "IMPORT_NAME":
                    level, members = (i.argval for i in instructions[index - 2 : index])
                    name = instruction.argval
                    with suppress(ImportError):  # The rule reports it, if it reaches that line.
                        module = __import__(name, function.__globals__, None, members, level)
                        if self._is_user_module(module.__name__):
                            yield _format_import(name, members, level), module


def _shadows_stdlib(package: str) -> bool:
    file = getattr(sys.modules.get(package), "__file__", None)
    return file is not None and file.endswith(".py") and not file.startswith(_STDLIB_DIRECTORY)


def _find_global_names(code: CodeType) -> set[str]:
    instructions = (i for part in walk_code(code) for i in dis.get_instructions(part))
    return {i.argval for i in instructions if i.opname in ("LOAD_GLOBAL", "LOAD_NAME")}


def _resolve_lazy_import(value: Any) -> Any:
    return value.resolve() if isinstance(value, LazyImportType) else value


def _format_import(name: str, members: Any, level: int) -> str:
    return f"{'.' * level}{name}:{','.join(members or ())}"


def _create_function(code: CodeType, file: str, module: str) -> FunctionType:
    scope = {"__name__": module, "__builtins__": dict(vars(builtins))}
    cells = tuple(CellType() for _ in code.co_freevars)
    return FunctionType(_set_file(code, file), scope, None, None, cells)


def _set_function_state(function: FunctionType, state: dict[str, Any]) -> None:
    function.__globals__.update(state["globals"])
    if state["imports"]:
        function.__builtins__["__import__"] = partial(_import_frozen, state["imports"])
    for cell, value in zip(function.__closure__ or (), state["cells"], strict=True):
        cell.cell_contents = value
    for name, value in state["attributes"].items():
        setattr(function, name, value)


def _import_frozen(
    modules: dict[str, ModuleType], name: str, scope: Any, _locals: Any, members: Any, level: int
) -> ModuleType:
    module = modules.get(_format_import(name, members, level))
    return module or importlib.__import__(name, scope, None, members or (), level)


def _set_file(code: CodeType, file: str) -> CodeType:
    """Return `code` with the file name that error messages show. cloudpickle drops it."""
    parts = (_set_file(c, file) if isinstance(c, CodeType) else c for c in code.co_consts)
    return code.replace(co_filename=file, co_consts=tuple(parts))


def _add_cache(function: FunctionType, parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


def _return_argument(value: Any) -> Any:
    return value
