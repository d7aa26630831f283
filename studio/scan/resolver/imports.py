"""Which file an absolute import means, without knowing the project's `sys.path`."""

import posixpath
import sys

from studio.scan.sources import Sources


def module_file(sources: Sources, path: str) -> str | None:
    """The file of the module or package at `path`, which has no suffix."""
    for file in ("__init__.py",) if path == "." else (f"{path}/__init__.py", f"{path}.py"):
        if file in sources.files:
            return file
    return None


def locate(sources: Sources, dotted: str, importer: str) -> str | None:
    """Looks in each folder above the importer and in its `src`, then for one such package anywhere."""
    parts = dotted.split(".")
    namesakes = sources.by_name.get(parts[-1])
    if not namesakes or parts[0] in sys.stdlib_module_names:
        return None
    path = "/".join(parts)

    def is_package(folder: str) -> bool:
        return posixpath.join(folder, "__init__.py") in sources.files

    folders = [posixpath.dirname(importer)]
    while folders[-1]:
        folders.append(posixpath.dirname(folders[-1]))
    for folder in sorted(folders, key=is_package):
        for root in (folder, posixpath.join(folder, "src")):
            if (file := module_file(sources, posixpath.join(root, path))) and file != importer:
                return file

    endings = [f"/{path}/__init__.py", *([f"/{path}.py"] if len(parts) > 1 else [])]
    elsewhere = [
        file
        for file in namesakes
        for ending in endings
        if file.endswith(ending) and not is_package(file.removesuffix(ending))
    ]
    return elsewhere[0] if len(elsewhere) == 1 else None
