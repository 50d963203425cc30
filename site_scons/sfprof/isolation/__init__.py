"""Running a command aside, where it cannot touch a result. See docs/aside.md."""
