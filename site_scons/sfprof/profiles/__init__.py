"""Profile() in an SConstruct: its run, its reports, and trials of flags."""
