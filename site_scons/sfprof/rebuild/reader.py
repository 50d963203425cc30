"""Runs as a second scons, in a tree's mirror: describes the tree's programs, and makes the
generated files that compiling them needs. It builds nothing outside the mirror's folder."""

import contextlib
import os
import re
import sys
from typing import Any, Callable, Dict, Iterator, List, Set

import SCons.Node.FS
import SCons.SConsign
import SCons.Script

from ..base import private
from ..base.files import is_under
from ..base.nodes import Node, all_files, derived_files
from . import cache, graph, objects

HEADER = re.compile(r".*\.(h|hh|hpp|hxx|h\+\+|H|inc|inl|ipp|tcc|fh|mod)")
_LIBRARY = re.compile(r".*\.(a|so)")


def _variant_folders() -> Dict[Node, Node]:
    """The source of each VariantDir."""
    folders = {folder for node in all_files() for folder in node.dir.get_path_elements()}
    return {folder: folder.srcdir for folder in folders if folder.srcdir}


def _duplicate(variants: Dict[Node, Node], derived: Set[str]) -> None:
    """SCons would put headers into a VariantDir only as it scans each source, which is slow."""
    roots = {folder.get_abspath() for folder in variants}
    for variant, source in variants.items():
        for folder, inner, names in os.walk(source.get_abspath()) if variant.duplicate else []:
            inner[:] = [name for name in inner if os.path.join(folder, name) not in roots]
            copies = variant.get_abspath() + folder[len(source.get_abspath()) :]
            os.makedirs(copies, exist_ok=True)
            for name in names:
                copy = os.path.join(copies, name)
                if copy not in derived:
                    with contextlib.suppress(FileNotFoundError):
                        os.unlink(copy)
                    with contextlib.suppress(OSError):  # a link that leads nowhere
                        os.link(os.path.realpath(os.path.join(folder, name)), copy)


def _generated(files: List[Node], steps: graph.Graph) -> Iterator[Node]:
    """The derived files that replaying the steps may read, and will not make."""
    inputs = {path for step in steps.values() for path in step.inputs}
    for node in files:
        if node.get_abspath() in steps:
            declared = [*node.depends, *(node.prerequisites or [])]
            inputs.update(n.get_abspath() for n in declared if isinstance(n, SCons.Node.FS.Base))
    sources = (path for path in inputs if path not in steps)
    names = {os.path.basename(name) for path in sources for name in objects.included(path)}
    for node in files:
        path = node.get_abspath()
        is_read = path in inputs or node.name in names or HEADER.fullmatch(node.name)
        if path not in steps and (is_read or _LIBRARY.fullmatch(node.name)):
            yield node


def _with_renames(step: graph.Step, tree: str, sources: Dict[str, str]) -> graph.Step:
    """Debuggers are to find each source in the tree, and not in the mirror or a VariantDir."""
    renames = [[step.folder, tree]]
    folder = os.path.dirname(step.inputs[0]) if step.inputs else ""
    if sources.get(folder, folder) != folder:
        renames.append([os.path.relpath(each) + "/" for each in (folder, sources[folder])])
    return step._replace(renames=renames)


def _used_folders(steps: graph.Graph, sources: Dict[str, str]) -> List[str]:
    """Those from which the SConstructs took a script, a module or a source."""
    paths = [path for step in steps.values() for path in step.inputs]
    paths += [getattr(module, "__file__", None) or "/" for module in list(sys.modules.values())]
    folders = {os.path.dirname(os.path.abspath(path)) for path in paths}
    folders |= {sources.get(folder, folder) for folder in folders}
    for node in all_files():
        for each in node.sources if node.has_builder() else []:
            if isinstance(each, SCons.Node.FS.Base):
                folders.add(each.dir.srcnode().get_abspath())
        if re.match(r"(?i)scons(truct|cript)", node.name):
            folders.add(node.dir.srcnode().get_abspath())
    return sorted(os.path.relpath(each) for each in folders if is_under(each, os.getcwd()))


def _describe(tree: str) -> Dict[str, Any]:
    """Also leaves SCons with the generated files for its targets."""
    home = os.path.dirname(os.getcwd())
    files = derived_files()
    steps = graph.describe(files)
    variants = {v: s for v, s in _variant_folders().items() if is_under(v.get_abspath(), home)}
    sources = {d.get_abspath(): d.srcnode().get_abspath() for d in {n.dir for n in all_files()}}
    used = _used_folders(steps, sources)
    _duplicate(variants, {node.get_abspath() for node in files})
    own = []
    for node in files:
        if not is_under(os.path.realpath(node.dir.get_abspath()), home):
            node.builder_set(None)  # an installed file is read as it is
            continue
        own.append(node)
        if os.path.islink(node.get_abspath()):  # to the tree's own file
            os.unlink(node.get_abspath())
    SCons.Script.BUILD_TARGETS[:] = _generated(own, steps)
    renamed = {path: _with_renames(step, tree, sources) for path, step in steps.items()}
    return {
        "graph": graph.to_json(renamed),
        "used": used,
        "variants": sorted(os.path.relpath(folder.get_abspath()) for folder in variants),
    }


def main(tree: str, result: str) -> None:
    def describe_and_generate(build: Callable[[], Any]) -> Any:
        described = _describe(tree)
        # The SConstruct may have asked for signatures beside the files, or at a path of its own.
        SCons.SConsign.File(os.path.abspath(".sconsign-sfprof"))
        if SCons.Script.BUILD_TARGETS:
            build()
        failures = SCons.Script.GetBuildFailures()
        is_cut_short = any(each.status < 0 or "interrupted" in each.errstr for each in failures)
        if is_cut_short or (SCons.Script.BUILD_TARGETS and private.build_failed() and not failures):
            sys.exit("scons: *** it was interrupted")
        causes = {each.node.name: f"{each.node}: {each.errstr}" for each in failures}
        cache.store(result, {**described, "failures": causes})
        sys.exit(0)

    private.around_build(describe_and_generate)
    sys.argv = ["scons", "-Q", "--keep-going", "--cache-disable"]
    SCons.Script.main()
