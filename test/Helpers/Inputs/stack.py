"""stack.py REMARKS OBJECT ENTRY...: each entry takes the stack that its remark says."""

import json
import re
import subprocess
import sys
from pathlib import Path

# The entry on shares may pass some arguments on in a frame of its own.
WRAPPER_BYTES = 32

remarks, masked, *entries = sys.argv[1:]
for entry in entries:
    stated = re.search(
        rf"masked '{entry}' .* (\d+) bytes of stack", Path(remarks).read_text()
    )
    assert stated, entry
    run = subprocess.run(
        ["mask-sim", "--json", "--entry", entry, masked],
        capture_output=True,
        check=True,
    )
    measured = json.loads(run.stdout)["regions"][0]["stack_bytes"]
    assert 0 <= measured - int(stated[1]) <= WRAPPER_BYTES, (entry, stated[1], measured)
