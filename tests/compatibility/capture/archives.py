"""Write archives that contain no user name, permission bits or timestamp of the host."""

import tarfile
from pathlib import Path


def write_archive(source_directory: Path, archive_path: Path) -> None:
    with tarfile.open(archive_path, "w:xz") as archive:
        for path in sorted(source_directory.rglob("*")):
            if path.is_file():
                member = tarfile.TarInfo(path.relative_to(source_directory).as_posix())
                member.size = path.stat().st_size
                with path.open("rb") as file:
                    archive.addfile(member, file)
