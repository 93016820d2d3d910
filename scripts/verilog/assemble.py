"""Makes one plain Verilog file of what Yosys wrote, and prints it.

Usage: assemble.py YOSYS.v TOP [NAME=VALUE...]

Yosys writes a module for each instance, named after its path. Here equal ones become one again.
They are named TOP__module, so that the files of several tops can stand in one design.
"""

import re
import sys
from pathlib import Path

RAM = Path(__file__).resolve().parents[2] / "rtl/common/tc_ram.sv"
INSTANCE_MODULE = re.compile(r"\\(tc_\w+)\$\S+ ")


def main(source: str, top: str, *settings: str) -> None:
    found = re.findall(r"^module (\S+ ?)(\(.*?^endmodule\n)", Path(source).read_text(), re.M | re.S)
    bodies: dict[str, str] = dict(found)
    names: dict[tuple[str, str], str] = {}  # from a module of the RTL and its text

    def with_shared_children(body: str) -> str:
        return INSTANCE_MODULE.sub(share, body)

    def share(module: re.Match[str]) -> str:
        key = module[1], with_shared_children(bodies[module[0]])
        variants = sum(original == module[1] for original, _ in names)
        return names.setdefault(key, f"{top}__{module[1]}" + (f"_{variants}" if variants else ""))

    text = f"module {top}{with_shared_children(bodies[top])}"
    text += "".join(f"\nmodule {name}{body}" for (_, body), name in names.items())
    print(f"// {top} from Tessera (Apache-2.0), with {' '.join(settings) or 'its defaults'}.")
    print("// Converted from the SystemVerilog in rtl/, which is the one to read and to change.\n")
    print(text + ("\n" + RAM.read_text() if "  tc_ram #(" in text else ""), end="")


if __name__ == "__main__":
    main(*sys.argv[1:])
