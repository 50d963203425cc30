"""Builds sfprof into build/default."""

import os

env = Environment(ENV=os.environ)
env.Append(CFLAGS=["-std=gnu11", "-O2", "-g", "-Wall", "-Wextra", "-Wshadow"])
env.SConsignFile("build/.sconsign")
out = "build/default"

runtime = SConscript("runtime/SConscript", "env", variant_dir=out + "/runtime", duplicate=0)
env.Install(out + "/lib", runtime)
analyzer_env, analyzer, library = SConscript(
    "analyzer/SConscript", "env", variant_dir=out + "/analyzer", duplicate=0
)
env.Install(out + "/bin", analyzer)
Default(out)
