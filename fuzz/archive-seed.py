#!/usr/bin/env python3
"""Print a built site as an input of the `archive` target.

usage: archive-seed.py SITE
"""
import base64
import json
import subprocess
import sys
import zlib
from pathlib import Path

site = Path(sys.argv[1])

whole = {}
for file in sorted(site.glob("archive/*")):
    pack = json.loads(subprocess.check_output(["zstd", "-dc", file]))
    for key, value in pack.items():
        whole[key] = whole[key] + value if key in whole else value

names = []
for fragment in whole["fragments"]:
    for chunk in fragment.get("chunks", []):
        if chunk[0] not in names:
            names.append(chunk[0])
        chunk[0] = f"CHUNK{names.index(chunk[0])}"

pieces = [json.dumps(whole, separators=(",", ":")).encode()]
for name in names:
    script = (site / f"data/{name:0>16}.js").read_text()
    pieces.append(zlib.decompress(base64.b64decode(script.split('"')[3])))
sys.stdout.buffer.write(b"\f".join(pieces) + b"\f")
