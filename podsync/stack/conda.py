"""`python -m podsync.stack.conda SPEC PREFIX` installs a conda-forge package: native if it can, else x86."""

import asyncio
import sys

from rattler import (
    BuildString,
    GenericVirtualPackage,
    PackageName,
    Subdir,
    Version,
    VirtualPackage,
    install,
    solve,
)
from rattler.exceptions import SolverError

CHANNELS = ["conda-forge"]
EMULATED_SYSTEM = {"__glibc": "2.36", "__linux": "6.1", "__unix": "0"}


async def install_package(spec: str, prefix: str) -> None:
    platform = Subdir.current()
    try:
        records = await solve(CHANNELS, [spec], virtual_packages=VirtualPackage.detect())
    except SolverError:
        if not platform.is_linux or str(platform) == "linux-64":
            raise
        platform = Subdir("linux-64")
        system = [
            GenericVirtualPackage(PackageName(name), Version(version), BuildString("0"))
            for name, version in EMULATED_SYSTEM.items()
        ]
        specs = [spec, "sysroot_linux-64"]
        records = await solve(CHANNELS, specs, platforms=[platform, "noarch"], virtual_packages=system)
    await install(records, prefix, platform=platform, execute_link_scripts=False, show_progress=False)


if __name__ == "__main__":
    try:
        asyncio.run(install_package(*sys.argv[1:]))
    except Exception as error:  # rattler's errors share no base class
        sys.exit(str(error))
