"""Writing zips whose bytes depend on nothing but their files."""

from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo


def add_files(archive: ZipFile, folder: Path, compression: int = ZIP_DEFLATED) -> None:
    """Add no folders: an entry for one makes a fresh checkout reject its own lock file."""
    for file in sorted(path for path in folder.rglob("*") if path.is_file()):
        member = ZipInfo(str(file.relative_to(folder)))
        member.external_attr = (0o100755 if file.stat().st_mode & 0o100 else 0o100644) << 16
        archive.writestr(member, file.read_bytes(), compression)
