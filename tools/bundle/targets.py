"""The platforms that have a zip, and the exact packages that each bundles."""

from typing import NamedTuple

from nomad_provider import __version__
from nomad_provider.install.names import NAME

OLDEST_GLIBC = 28  # 2.28, as in RHEL 8: what the wheels need, and what launcher.sh asks of a host
OLDEST_MACOS = 11
#: The start-up code that the compiler links into launcher.c.
MINGW_RUNTIME = "mingw-w64-ucrt-x86_64-crt-git ==12.0.0.r4.gg4f2fc60ca h707e725_10"


class Target(NamedTuple):
    name: str
    conda_subdir: str
    machine: str
    #: conda-forge's packages, as "NAME ==VERSION BUILD".
    packages: tuple[str, ...]
    #: Where a host with glibc has its dynamic loader.
    loader: str = ""

    @property
    def is_linux(self) -> bool:
        return self.name.startswith("linux")

    @property
    def is_windows(self) -> bool:
        return self.name.startswith("windows")

    @property
    def sys_platform(self) -> str:
        return "win32" if self.is_windows else self.name.partition("_")[0]

    @property
    def executable(self) -> str:
        return f"{NAME}_v{__version__}{'.exe' if self.is_windows else ''}"

    @property
    def wheel_tags(self) -> list[str]:
        if self.is_windows:
            return ["win_amd64"]
        if not self.is_linux:
            return [f"macosx_{OLDEST_MACOS}_0_{self.machine}"]  # pip adds the older ones
        tags = [f"manylinux_2_{minor}_{self.machine}" for minor in range(OLDEST_GLIBC, 16, -1)]
        return [*tags, f"manylinux2014_{self.machine}"]


_ALL = (
    Target(
        "linux_amd64",
        "linux-64",
        "x86_64",
        (
            "python ==3.13.16 hf47f18c_102_cp313",
            "libffi ==3.7.0 h81df57d_1",
            "libgcc ==16.2.0 ha9f2e26_7",
            "libmpdec ==4.0.0 hb03c661_2",
            "libstdcxx ==16.2.0 h934c35e_7",
            "libzlib ==1.3.2 h25fd6f3_3",
            "openssl ==3.6.5 h781a0a9_0",
            "sysroot_linux-64 ==2.28 h4ee821c_9",
        ),
        "/lib64/ld-linux-x86-64.so.2",
    ),
    Target(
        "linux_arm64",
        "linux-aarch64",
        "aarch64",
        (
            "python ==3.13.15 hd0fdf85_103_cp313",
            "libffi ==3.7.0 hdaad0be_1",
            "libgcc ==16.2.0 h205dda4_7",
            "libmpdec ==4.0.0 he30d5cf_2",
            "libstdcxx ==16.2.0 hef695bb_7",
            "libzlib ==1.3.2 hdc9db2a_3",
            "openssl ==3.6.5 he6ad1d5_0",
            "sysroot_linux-aarch64 ==2.28 h585391f_9",
        ),
        "/lib/ld-linux-aarch64.so.1",
    ),
    Target(
        "darwin_amd64",
        "osx-64",
        "x86_64",
        (
            "python ==3.13.13 h3d5d122_100_cp313",
            "libffi ==3.5.2 hd1f9c09_0",
            "libmpdec ==4.0.0 hf3981d6_1",
            "libzlib ==1.3.2 hbb4bfdb_2",
            "openssl ==3.6.2 hc881268_0",
        ),
    ),
    Target(
        "darwin_arm64",
        "osx-arm64",
        "arm64",
        (
            "python ==3.13.13 h20e6be0_100_cp313",
            "libffi ==3.5.2 hcf2aa1b_0",
            "libmpdec ==4.0.0 h84a0fba_1",
            "libzlib ==1.3.2 h8088a28_2",
            "openssl ==3.6.2 hd24854e_0",
        ),
    ),
    Target(
        "windows_amd64",
        "win-64",
        "AMD64",
        (
            "python ==3.13.15 h254dcb4_101_cp313",
            "libffi ==3.7.0 h3d046cb_1",
            "libmpdec ==4.0.0 hfd05255_2",
            "libzlib ==1.3.2 hfd05255_3",
            "openssl ==3.6.4 hf411b9b_0",
            "vc14_runtime ==14.51.36247 habf1de7_41",
            MINGW_RUNTIME,
        ),
    ),
)
TARGETS = {target.name: target for target in _ALL}
