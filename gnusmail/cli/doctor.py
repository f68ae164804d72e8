"""`gnusmail doctor`: prints the findings of `gnusmail.diagnostics`."""

from gnusmail.cli.dialogue import heading
from gnusmail.cli.output import say
from gnusmail.core.figures import count
from gnusmail.storage.home import Home


def doctor() -> int:
    """Check everything, and say what to do. The output is safe to paste into a bug report."""
    from gnusmail.diagnostics.checks import Severity, examine, versions

    say(versions())
    problems = 0
    for title, findings in examine(Home.find()):
        heading(title)
        for finding in findings:
            say(finding.text, lead=f"  {finding.severity:9}")
            if finding.remedy:
                say(finding.remedy, lead=" " * 11)
            problems += finding.severity is Severity.PROBLEM
    say()
    say(f"{count(problems, 'problem')} found." if problems else "No problem found.", bold=True)
    say("Names, addresses and paths are left out, so this is safe to share.")
    return 1 if problems else 0
