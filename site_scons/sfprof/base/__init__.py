"""What the rest of the tool stands on: SCons nodes, the shell, files, and where sfprof is."""
