"""roofline=1: the operations and bytes of hot loops, and the ceilings of this machine."""
