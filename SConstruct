"""Builds sfprof. `scons -h` lists the targets."""

import compileall
import os
import re
import tarfile
from pathlib import Path

from sfprof.base import home, invocation

Help("""\
scons                     build/default: bin/sfprof, lib/libsfprof.so and the RSF programs
scons profile=1           build/profile: the same, with call counts in the RSF programs
scons tool                only the analyzer and the runtime
scons unit                the C unit tests
scons install prefix=DIR  install (default: ~/.local)
scons dist                build/sfprof-VERSION.tar.gz
scons CC=COMPILER         use another C compiler
scons cuda=DIR            use this CUDA toolkit, or with cuda=0 none (default: any that is found)
""")

env = Environment(ENV=dict(os.environ))
env["CC"] = ARGUMENTS.get("CC", env["CC"])
env.Append(CFLAGS=["-std=gnu11", "-O2", "-g", "-Wall", "-Wextra", "-Wshadow"])
env.SConsignFile("build/.sconsign")
out = Dir("build/profile" if invocation.profiling() else "build/default")
home.build_here(out.abspath)
COPY = Copy("$TARGET", "$SOURCE")


def part(name, **exports):
    return SConscript(f"{name}/SConscript", exports, variant_dir=out.Dir(name), duplicate=0)


def place(folder, nodes):
    """Install() would warn that profiled programs are leaving the build."""
    return [env.Command(out.File(f"{folder}/{node.name}"), node, COPY) for node in Flatten(nodes)]


def declare_build():
    runtime = part("runtime", env=env.Clone(SFPROF_DISABLE=True))
    try:
        analyzer_env, (analyzer, recorder, counter), library = part(
            "analyzer", env=env.Clone(SFPROF_DISABLE=True)
        )
    except OSError:
        Exit(
            "scons: *** libraries are missing: run `scripts/packages build`, or see docs/install.md"
        )
    # pkg-config names only folders that are not the system's, such as a conda prefix's.
    analyzer_env.Append(RPATH=analyzer_env.get("LIBPATH", []))
    start_file = env.Command(out.File("lib/sfprof/gcrt1.o"), "runtime/gcrt1.ld", COPY)
    env.Requires(runtime, start_file)
    placed = place("lib", runtime) + place("bin", analyzer) + place("libexec", recorder)
    helpers = [counter, part("cuda", env=env.Clone(SFPROF_DISABLE=True))]
    placed += place("lib/sfprof", helpers)
    tool = Alias("tool", placed + start_file)
    programs = part("user", env=env)
    Default(tool, place("bin", programs))
    if "unit" in COMMAND_LINE_TARGETS:
        part("tests/unit", analyzer_env=analyzer_env, library=library)
        Alias("unit", out.Dir("tests/unit"))
    if "install" in COMMAND_LINE_TARGETS:
        declare_install(runtime, helpers, recorder, [analyzer, programs])


def declare_install(runtime, helpers, recorder, programs):
    if invocation.profiling():
        Exit("scons: *** install without profile=1: that build's programs need this checkout")
    prefix = Dir(GetLaunchDir()).Dir(os.path.expanduser(ARGUMENTS.get("prefix", "~/.local")))
    share = prefix.Dir("share/sfprof")
    files = env.Install(prefix.Dir("bin"), programs) + env.Install(prefix.Dir("lib"), runtime)
    files += env.Install(prefix.Dir("libexec"), recorder)
    files += env.Install(prefix.Dir("lib/sfprof"), helpers)
    files += env.InstallAs(prefix.File("lib/sfprof/gcrt1.o"), "runtime/gcrt1.ld")
    files += env.Install(prefix.Dir("share/man/man1"), "docs/sfprof.1")
    files += env.Install(prefix.Dir("share/bash-completion/completions"), "completion/sfprof")
    # sfprof.proj compiles the small RSF library in projects that have no Madagascar.
    sources = ["site_scons/sfprof/common.h", *Path().glob("site_scons/**/*.py")]
    for source in map(str, [*sources, *Path().glob("user/rsf/*.[ch]")]):
        files += env.Install(share.Dir(os.path.dirname(source)), source)

    def compile_tool(target, source, env):
        """Users may not be able to write there, and would compile it in every build."""
        return not compileall.compile_dir(share.Dir("site_scons/sfprof").abspath, quiet=1)

    Clean(Alias("install", files, Action(compile_tool, None)), share)


def source_files():
    """Every file but those that .gitignore names."""
    ignored = [".git", *File(".gitignore").get_text_contents().split()]
    for folder, folders, names in os.walk("."):
        for listed in (folders, names):
            paths = (Path(folder, name) for name in sorted(listed))
            listed[:] = [path.name for path in paths if not any(map(path.match, ignored))]
        yield from (str(Path(folder, name)) for name in names)


def declare_dist():
    header = File("analyzer/cli/commands.h").get_text_contents()
    name = "sfprof-" + re.search(r'SFPROF_VERSION "(.*)"', header).group(1)

    def unowned(entry):
        entry.uid = entry.gid = 0
        entry.uname = entry.gname = ""
        return entry

    def pack(target, source, env):
        with tarfile.open(target[0].path, "w:gz") as archive:
            for node in source:
                archive.add(node.path, f"{name}/{node.path}", filter=unowned)

    action = Action(pack, "Writing $TARGET")
    Alias("dist", env.Command(f"build/{name}.tar.gz", list(source_files()), action))


if "dist" in COMMAND_LINE_TARGETS:
    declare_dist()
if COMMAND_LINE_TARGETS != ["dist"] and not GetOption("help"):
    declare_build()
