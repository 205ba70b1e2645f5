"""Tags the wheel with the system of the binary that it carries."""

import os
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PlatformTag(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        build_data.update(tag=f"py3-none-{os.environ['WHEEL_PLATFORM']}", pure_python=False)
