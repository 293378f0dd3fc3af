from collections.abc import Callable
from typing import Any

from torch import Tensor, nn


class Fitted(nn.Module):
    """Named tensors whose shapes follow from the data. They are buffers, and a checkpoint brings its own."""

    def __getitem__(self, name: str) -> Tensor:
        return self.get_buffer(name)

    def __setitem__(self, name: str, value: Tensor) -> None:
        self.register_buffer(name, value.detach())

    def measured(self, name: str, measure: Callable[[], Tensor]) -> Tensor:
        """The stored value, which the first call measures."""
        if name not in self._buffers:
            self[name] = measure()
        return self[name]

    def _load_from_state_dict(self, state: dict[str, Tensor], prefix: str, *args: Any) -> None:
        for key, value in state.items():
            if key.startswith(prefix) and "." not in (name := key.removeprefix(prefix)):
                self[name] = value.clone()
        super()._load_from_state_dict(state, prefix, *args)
