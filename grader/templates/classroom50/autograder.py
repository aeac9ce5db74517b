"""Classroom 50 runs this in the student's checkout, and then reads result.json.

The grader comes from this bundle, never from the student's own copy. The bundle
is public, so it has the visible checks only: treat its scores as feedback.
"""

import subprocess
import sys
from pathlib import Path

checkout = Path.cwd()
course = Path(__file__).resolve().parent / "course"
grade = ["grade", "--submission", str(checkout), "--format", "classroom50", "--exit-zero"]
# The whole job has 15 minutes, and building the grader takes some of them.
grade += ["--deadline", "600"]

# The student may have committed a score, or a link, under this name.
result = checkout / "result.json"
result.unlink(missing_ok=True)

# A run that fails leaves no result, which Classroom 50 shows as an error and not as a score.
finished = subprocess.run(["cargo", "xtask", *grade], cwd=course, stdout=subprocess.PIPE)
if finished.returncode == 0:
    result.write_bytes(finished.stdout)
sys.exit(finished.returncode)
