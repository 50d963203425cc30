"""Seeded programs with recursion, cycles, static functions and, in C++, overloads."""

from pathlib import Path

FILES = 3


def generate(random, cplusplus):
    """Writes the sources in the current folder. Gives their paths and the functions' names."""
    count = random.randint(8, 30)
    homes = [random.randrange(FILES) for _ in range(count)]
    static = [random.random() < 0.3 for _ in range(count)]
    names = [f"{random.choice(['f', 'a_longer_name_', '_g'])}{i}" for i in range(count)]

    def signature(i):
        extra = ["", ", double = 0", ", const char * = 0"][i % 3] if cplusplus else ""
        return f"{'static ' if static[i] else ''}void {names[i]}(int fuel{extra})"

    def calls(home, after):
        lines = []
        for _ in range(random.randint(0, 3) if after >= 0 else 6):
            # Mostly forwards, so that cycles are several and not one.
            first = max(after - 3, 0) if random.random() < 0.4 else after + 1
            visible = [i for i in range(first, count) if not static[i] or homes[i] == home][:7]
            if visible:
                lines.append(f"    for (int i = 0; i < {random.randint(1, 3)} && fuel; i++)")
                lines.append(f"        {names[random.choice(visible)]}(fuel - 1);")
        return lines

    paths = []
    for home in range(FILES):
        lines = [signature(i) + ";" for i in range(count) if not static[i] or homes[i] == home]
        for i in range(count):
            if homes[i] == home:
                lines += [signature(i).replace(" = 0", ""), "{", *calls(home, i), "}"]
        if cplusplus:
            lines = ["namespace wave {", *lines, "}", "using namespace wave;"]
        if home == 0:
            lines += ["int main(void)", "{", "    int fuel = 6;", *calls(home, -1), "}"]
        paths.append(Path(f"part{home}.{'cc' if cplusplus else 'c'}"))
        paths[-1].write_text("\n".join(lines) + "\n")
    return paths, names
