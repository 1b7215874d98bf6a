"""A stand-in for a GPU. Its tensors hold real numbers, which the host may not touch in passing.

It fails wherever tensors of two devices meet, and notes every place at which the host would wait.
"""

import traceback
from contextlib import contextmanager

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_flatten, tree_map_only

FAR, CPU, aten = torch.device("meta"), torch.device("cpu"), torch.ops.aten
# Their results, or the shapes of their results, depend on the numbers.
WAITING = ("_local_scalar_dense", "nonzero", "masked_select", "equal", "_linalg_eigh", "_unique2")


class FarTensor(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl
    is_meta = False

    def __new__(cls, numbers):
        layout = {"strides": numbers.stride(), "storage_offset": numbers.storage_offset()}
        self = cls._make_wrapper_subclass(
            cls, numbers.shape, dtype=numbers.dtype, device=FAR, **layout
        )
        self.numbers = numbers
        return self

    @classmethod
    def __torch_dispatch__(cls, operation, types, args=(), kwargs=None):
        return Device.current.__torch_dispatch__(operation, types, args, kwargs)

    def __deepcopy__(self, memo):
        twin = self.detach().clone()
        is_weight = isinstance(self, torch.nn.Parameter)
        return torch.nn.Parameter(twin, self.requires_grad) if is_weight else twin

    def __repr__(self):
        return f"far {self.numbers}"

    def numpy(self, force=False):
        assert force, "a GPU's tensor is no array"
        return self.detach().to(CPU).numpy()

    def tolist(self):
        return self.to(CPU).tolist()


class Device(TorchDispatchMode):
    current = None

    def __init__(self):
        super().__init__()
        Device.current, self.waits, self.recording = self, [], None

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        kwargs, name = dict(kwargs or {}), operation.overloadpacket.__name__
        tensors = [each for each in tree_flatten((args, kwargs))[0] if torch.is_tensor(each)]
        far = [each for each in tensors if isinstance(each, FarTensor)]
        near = [each for each in tensors if not isinstance(each, FarTensor) and each.dim()]
        target = kwargs.get("device") or (FAR if far else CPU)
        if not far and target != FAR:
            return operation(*args, **kwargs)
        if name in ("_to_copy", "copy_"):
            crosses = bool(far) != (target == FAR) if name == "_to_copy" else len(far) == 1
            if crosses and not kwargs.get("non_blocking"):
                self._wait()
        else:
            assert not (near and far), f"{operation} got tensors of two devices"
            masks = name.startswith("index") and any(t.dtype == torch.bool for t in tensors[1:])
            if name in WAITING or (masks and name in ("index", "index_put_")):
                self._wait()
        if "device" in kwargs:
            kwargs["device"] = CPU
        inner_args, inner_kwargs = tree_map_only(FarTensor, lambda t: t.numbers, (args, kwargs))
        result = operation(*inner_args, **inner_kwargs)
        if self.recording is not None:
            assert target == FAR and not near, f"{operation} uses the host in a recording"
            self.recording.note(lambda: operation(*inner_args, **inner_kwargs), result)
        if "out" in kwargs or (name.endswith("_") and not name.endswith("__")):
            return None if result is None else kwargs.get("out", args[0])
        return tree_map_only(torch.Tensor, FarTensor, result) if target == FAR else result

    def _wait(self):
        assert self.recording is None, "the host waits in a recording"
        ours = [frame for frame in traceback.extract_stack() if "training" in frame.filename]
        self.waits.append(ours[-1].name if ours else "the test")


class Graph:
    """For a CUDA graph: it repeats its operations on the same memory, and runs no other Python."""

    replays = 0

    def __init__(self):
        self._steps, self._has_run = [], False

    @contextmanager
    def recording(self, *_, **__):
        Device.current.recording = self
        yield
        Device.current.recording = None
        self._has_run = not torch.is_grad_enabled()  # An optimizer's step must not count twice.

    def note(self, step, result=None):
        self._steps.append((step, result))

    def pool(self):
        return None

    def replay(self):
        Graph.replays += 1
        steps, self._has_run = [] if self._has_run else self._steps, False
        with torch.no_grad(), torch._C._DisableTorchDispatch():
            for step, result in steps:
                for old, new in zip(tree_flatten(result)[0], tree_flatten(step())[0], strict=True):
                    if torch.is_tensor(old) and old.data_ptr() != new.data_ptr():
                        old.copy_(new)
