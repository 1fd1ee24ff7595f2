"""Open on the first lesson, and keep a student's kernels within Binder's 1 GB."""

from typing import Any

from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager

MOST_KERNELS = 3


class FewKernels(AsyncMappingKernelManager):
    """Before a kernel too many starts, end the one that has been quiet longest.

    Its notebook stays as it is, and Run All brings its figures back.
    """

    async def start_kernel(self, **options: Any) -> str:
        by_use = sorted(self.list_kernels(), key=lambda kernel: kernel["last_activity"])
        for kernel in by_use[: 1 - MOST_KERNELS]:
            await self.shutdown_kernel(kernel["id"])
        return await super().start_kernel(**options)


c = get_config()  # noqa: F821 (Jupyter defines it)
c.LabApp.default_url = "/lab/tree/notebooks/00_start_here.ipynb"
c.ServerApp.kernel_manager_class = FewKernels
c.MappingKernelManager.cull_idle_timeout = 600  # seconds, for kernels with no open tab
